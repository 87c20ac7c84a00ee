package dev.hindsight.audit;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.cdc.Operation;
import dev.hindsight.warehouse.Alias;
import java.util.function.Consumer;
import org.jooq.Condition;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Joins each update's two rows. Where only one is read, the key changed, and it stands alone as a delete or an insert. */
final class Pairs implements Consumer<ArchiveRow> {
    private final Sink sink;
    private @Nullable ArchiveRow before;

    /** Takes a change's images, of which at least one is there. */
    interface Sink {
        void accept(@Nullable ArchiveRow removed, @Nullable ArchiveRow added);
    }

    Pairs(Sink sink) {
        this.sink = sink;
    }

    /** Whether an archived row is the last of its change, so that counting these counts an update once. */
    static Condition endsAChange(Alias row) {
        return row.number(ArchiveLayout.OPERATION).ne(DSL.inline((long) Operation.BEFORE_UPDATE.code()));
    }

    static Condition is(Alias row, Operation operation) {
        return row.number(ArchiveLayout.OPERATION).eq(DSL.inline((long) operation.code()));
    }

    @Override
    public void accept(ArchiveRow row) {
        Operation operation = row.image().operation();
        if (operation == Operation.AFTER_UPDATE && before != null && before.number() + 1 == row.number()) {
            ArchiveRow removed = before;
            before = null;
            sink.accept(removed, row);
            return;
        }
        flush();
        switch (operation) {
            case BEFORE_UPDATE -> before = row;
            case DELETE -> sink.accept(row, null);
            case INSERT, AFTER_UPDATE -> sink.accept(null, row);
        }
    }

    /** After the last row. */
    void flush() {
        ArchiveRow removed = before;
        before = null;
        if (removed != null) {
            sink.accept(removed, null);
        }
    }
}
