package dev.hindsight.source.sqlserver;

import dev.hindsight.cdc.Lsn;
import dev.hindsight.config.SourceSettings;
import dev.hindsight.standin.StandIn;
import dev.hindsight.standin.Transaction;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The source suite on the stand-in. */
class StandInSuiteTest extends SourceSuite {
    @Override
    TestDatabase open() {
        return new Simulated();
    }

    private static final class Simulated implements TestDatabase {
        private final StandIn server = StandIn.start();

        @Override
        public SourceSettings.Server reader() {
            return TestDatabase.settings(server.url(), StandIn.USER, StandIn.PASSWORD);
        }

        @Override
        public SourceSettings.Server readerOfFunctions() {
            server.login("modest", StandIn.PASSWORD).denyChangeTables();
            return TestDatabase.settings(server.url(), "modest", StandIn.PASSWORD);
        }

        @Override
        public void createTable(String table, String columns) {
            server.createTable(table, columns);
        }

        @Override
        public void enable(String table, String instance) {
            server.enable(table, instance);
        }

        @Override
        public void disable(String table, String instance) {
            server.disable(instance);
        }

        @Override
        public void commit(Write... writes) {
            server.commit(transaction -> List.of(writes).forEach(write -> apply(write, transaction)));
        }

        private static void apply(Write write, Transaction transaction) {
            if (write instanceof Insert insert) {
                transaction.insert(
                        insert.table(),
                        insert.values().stream().map(Simulated::value).toArray());
            } else if (write instanceof Update update) {
                transaction.update(update.table(), update.id(), update.column(), value(update.value()));
            } else if (write instanceof Delete delete) {
                transaction.delete(delete.table(), delete.id());
            }
        }

        private static @Nullable Object value(@Nullable Object given) {
            return given instanceof Variant variant ? StandIn.variant(variant.type(), variant.text()) : given;
        }

        @Override
        public void addColumn(String table, String definition) {
            server.addColumn(table, definition);
        }

        @Override
        public void dropColumn(String table, String column) {
            server.dropColumn(table, column);
        }

        @Override
        public void alterColumn(String table, String definition) {
            server.alterColumn(table, definition);
        }

        @Override
        public void mask(String table, String column) {
            server.mask(table, column);
        }

        @Override
        public void cleanup(String instance, Lsn lowWatermark) {
            server.cleanup(instance, lowWatermark.toString());
        }

        @Override
        public void close() {
            server.close();
        }
    }
}
