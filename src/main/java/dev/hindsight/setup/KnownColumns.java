package dev.hindsight.setup;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.ColumnDdl;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.source.ColumnChoice;
import dev.hindsight.source.Feed;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What a feed shows of a table's columns, across its capture instances. There is at least one. */
record KnownColumns(Feed feed, List<CaptureInstance> instances) {
    private static final Comparator<CaptureInstance> BY_CREATION =
            Comparator.comparing(CaptureInstance::created, Comparator.nullsFirst(Comparator.naturalOrder()));

    CaptureInstance newest() {
        return instances.stream().max(BY_CREATION).orElseThrow();
    }

    List<CaptureInstance> oldestFirst() {
        return instances.stream().sorted(BY_CREATION).toList();
    }

    /** The names that the newest instance's DDL has dropped, in any letter case. */
    Set<String> dropped() {
        Set<String> dropped = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        statements(newest()).forEach(ddl -> dropped.addAll(ddl.dropped()));
        return dropped;
    }

    /** The newest instance's columns that get values: not computed, and not dropped since. */
    List<SourceColumn> recorded() {
        Set<String> dropped = dropped();
        return feed.shape(newest(), ColumnChoice.ALL).columns().stream()
                .filter(column -> !column.computed() && !dropped.contains(column.name()))
                .toList();
    }

    boolean records(String column) {
        return recorded().stream().map(SourceColumn::name).anyMatch(column::equalsIgnoreCase);
    }

    /** The newest instance's index; empty if it has none, or one with a column that gets no values. */
    List<String> recordedKey() {
        return newest().key().stream().allMatch(this::records) ? newest().key() : List.of();
    }

    List<String> captured() {
        return instances.stream()
                .flatMap(instance -> feed.shape(instance, ColumnChoice.ALL).columns().stream())
                .map(SourceColumn::name)
                .distinct()
                .toList();
    }

    /** The table's columns that the newest instance lacks. Where the table cannot be seen, its DDL shows those added since. */
    List<String> uncaptured() {
        return feed.uncapturedColumns(newest()).orElseGet(() -> {
            Set<String> added = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
            statements(newest()).forEach(ddl -> {
                ddl.dropped().forEach(added::remove);
                added.addAll(ddl.added());
            });
            return List.copyOf(added);
        });
    }

    /** Every name that the table is known to have or to have had. */
    List<String> everNamed() {
        Stream<String> inDdl = instances.stream()
                .flatMap(this::statements)
                .flatMap(ddl -> Stream.concat(ddl.added().stream(), ddl.dropped().stream()));
        return Stream.of(captured().stream(), uncaptured().stream(), inDdl)
                .flatMap(names -> names)
                .distinct()
                .toList();
    }

    private Stream<ColumnDdl> statements(CaptureInstance instance) {
        return feed.ddl(instance).stream().map(statement -> ColumnDdl.parse(statement.command(), instance.table()));
    }
}
