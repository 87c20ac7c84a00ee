package dev.hindsight.warehouse.jdbc;

import static dev.hindsight.warehouse.Fixtures.SILENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.KilledUpgrade;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.TestFormats;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.Warehouses;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import liquibase.analytics.configuration.AnalyticsArgs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ChangelogTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void theChangelogMakesExactlyTheFixedTablesAndRunsOnlyWhenItMust(TestEngine engine) {
        WarehouseSettings settings = engine.fresh(folder);
        SqlDialect sql;
        try (Warehouse warehouse = Warehouses.openForWriting(settings, SILENT)) {
            sql = (SqlDialect) warehouse.dialect();
        }
        List<String> made = TestEngine.column(
                        settings,
                        "select table_name || '.' || column_name || ' ' || data_type"
                                + " from information_schema.columns where table_schema = current_schema()"
                                + " and table_name <> 'hindsight_changelog'")
                .stream()
                .map(column -> column.split(" ", 2))
                .map(words -> words[0] + " "
                        + sql.typeName(StandardDialect.storedType(words[1]).orElseThrow()))
                .toList();
        assertThat(made)
                .containsExactlyInAnyOrderElementsOf(FixedTables.ALL.stream()
                        .flatMap(table -> table.columns().stream()
                                .map(column -> table.name() + "." + column.name() + " " + sql.typeName(column.type())))
                        .toList());
        assertThat(TestEngine.column(settings, "select id from hindsight_changelog"))
                .hasSize(Formats.KNOWN.latest());

        // Liquibase would make its table again.
        TestEngine.execute(settings, "drop table hindsight_changelog");
        try (Warehouse warehouse = Warehouses.openForWriting(settings, SILENT)) {
            assertThat(warehouse.exists("hindsight_changelog")).isFalse();
        }
    }

    @Test
    void thePrimaryKeysAreThoseOfTheFixedTables() {
        WarehouseSettings settings = TestEngine.POSTGRESQL.fresh(folder);
        Warehouses.openForWriting(settings, SILENT).close();
        assertThat(TestEngine.column(
                        settings,
                        "select conrelid::regclass || ' ' || pg_get_constraintdef(oid)"
                                + " from pg_constraint where contype = 'p' and connamespace = 'public'::regnamespace"))
                .containsExactlyInAnyOrderElementsOf(FixedTables.ALL.stream()
                        .map(table -> table.name() + " PRIMARY KEY (" + String.join(", ", table.key()) + ")")
                        .toList());
    }

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void aTableInTheWayIsNamedAndTheNextRunStartsClean(TestEngine engine) {
        WarehouseSettings settings = engine.fresh(folder);
        TestEngine.execute(settings, "create table hindsight_seals (mine int)");
        assertThatThrownBy(() -> Warehouses.openForWriting(settings, SILENT))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("hindsight_seals");
        TestEngine.execute(settings, "drop table hindsight_seals");
        try (Warehouse warehouse = Warehouses.openForWriting(settings, SILENT)) {
            assertThat(warehouse.read(FixedTables.SEALS)).isEmpty();
        }
    }

    /** The checksum is the one in the warehouse that the release of format 1 wrote. Comments in the changelog are no part of it. */
    @Test
    void theReleasedChangeSetIsAsItWasReleased() {
        WarehouseSettings settings = TestEngine.DUCKDB.fresh(folder);
        open(settings, TestFormats.FIRST);
        assertThat(TestEngine.column(
                        settings, "select concat_ws(' ', id, author, filename, md5sum) from hindsight_changelog"))
                .containsExactly(
                        "format-1 hindsight warehouse-schema/changelog.yaml 9:351ec476959c657df1f5f0c30624c7a3");
    }

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void aChangeSetThatWasCommittedButNotRecordedIsOnlyRecordedByTheNextUpgrade(TestEngine engine) {
        WarehouseSettings settings = engine.fresh(folder);
        String records = "select id || ' ' || exectype from hindsight_changelog order by id";
        assertThat(KilledUpgrade.before(
                        (sql, number) -> sql.matches("(?is)insert into \\S*hindsight_changelog.*"),
                        () -> open(settings, TestFormats.FIRST)))
                .isTrue();
        assertThat(TestEngine.column(settings, "select version from hindsight_format"))
                .containsExactly("1");
        assertThat(TestEngine.column(settings, records)).isEmpty();
        open(settings, TestFormats.NEWER);
        assertThat(TestEngine.column(settings, records))
                .containsExactlyInAnyOrderElementsOf(TestFormats.NEWER.all().stream()
                        .map(format -> format.changeSetId() + (format.number() == 1 ? " MARK_RAN" : " EXECUTED"))
                        .toList());
    }

    private static void open(WarehouseSettings settings, Formats formats) {
        Warehouses.engine(settings).open(settings, true, formats, SILENT).close();
    }

    @Test
    void liquibaseRunsWithItsAnalyticsOff() throws SQLException {
        List<Boolean> enabled = new ArrayList<>();
        try (Session session = new Session(DriverManager.getConnection("jdbc:duckdb:"), "The warehouse") {
            @Override
            protected Failure explain(SQLException error) {
                return Failure.tryAgain("An error", error);
            }
        }) {
            assertThatThrownBy(() -> Changelog.apply(session, null, Formats.KNOWN, 0, false, () -> {
                        enabled.add(AnalyticsArgs.ENABLED.getCurrentValue());
                        throw new IllegalStateException("far enough");
                    }))
                    .hasMessageContaining("far enough");
        }
        assertThat(enabled).containsExactly(false);
    }
}
