package dev.hindsight.load;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.source.ExpectedRead;
import dev.hindsight.source.Feed;
import java.util.List;
import java.util.Optional;

/** Tells a feed where each table is likely to go on. A wrong guess costs a read, and decides nothing. */
final class Lookahead {
    private Lookahead() {}

    static void announce(Feed feed, List<TableLoad> tables) {
        feed.expect(tables.stream()
                .filter(table -> !table.isStopped())
                .flatMap(table ->
                        table.archived().flatMap(archived -> nextRead(feed, table.mapped(), archived)).stream()));
    }

    /** Of a table that goes on with its instance. A column that is new to the archive is not read before it has been checked. */
    private static Optional<ExpectedRead> nextRead(Feed feed, MappedTable mapped, ArchivedTable table) {
        try {
            return feed.instances().stream()
                    .filter(table.shape()::isOf)
                    .findFirst()
                    .map(instance -> new ExpectedRead(
                            instance,
                            feed.shape(instance, mapped.choice(table)),
                            table.position().lsn()))
                    .filter(read -> read.shape().columns().stream()
                            .allMatch(column ->
                                    table.shape().column(column.name()).isPresent()));
        } catch (Failure failure) {
            if (failure.status() != ExitStatus.BAD_INPUT) {
                throw failure;
            }
            return Optional.empty(); // The table's own load reports it.
        }
    }
}
