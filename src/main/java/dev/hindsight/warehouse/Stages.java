package dev.hindsight.warehouse;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jooq.Select;
import org.jspecify.annotations.Nullable;

/** Stages that end together. */
public final class Stages implements AutoCloseable {
    private final Warehouse warehouse;
    private final Deque<Stage> open = new ArrayDeque<>();

    public Stages(Warehouse warehouse) {
        this.warehouse = warehouse;
    }

    public Warehouse warehouse() {
        return warehouse;
    }

    public Dialect dialect() {
        return warehouse.dialect();
    }

    public Stage of(Select<?> query) {
        open.push(warehouse.stage(query));
        return open.element();
    }

    public Stage of(List<Column> columns, Consumer<Consumer<@Nullable Object[]>> filler) {
        open.push(warehouse.stage(columns, filler));
        return open.element();
    }

    @Override
    public void close() {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }
}
