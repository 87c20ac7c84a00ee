package dev.hindsight.warehouse.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.ForeignTable;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.UsersColumn;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.WarehouseContract;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On a JDBC catalog, which has views. Every query is planned as for a large table. */
class SparkContractTest extends WarehouseContract {
    private final FaultyCatalog.Fault fault = new FaultyCatalog.Fault();

    @Override
    protected WarehouseSettings fresh(Path folder) {
        return new WarehouseSettings(
                Lakes.url(folder.resolve(UUID.randomUUID().toString())),
                null,
                null,
                folder,
                null,
                Map.of(
                        "type",
                        "jdbc",
                        "catalog-name",
                        "lake",
                        "uri",
                        TestEngine.POSTGRESQL.freshUrl(folder),
                        "jdbc.schema-version",
                        "V1",
                        Queries.SMALL_ROWS,
                        "0"));
    }

    /** On the catalog that can be made to fail, which is a Hadoop one. */
    @Override
    protected WarehouseSettings freshToUpgrade(Path folder) {
        return WarehouseSettings.of(fault.url(folder.resolve(UUID.randomUUID().toString())), folder);
    }

    @Override
    protected boolean upgradeDiesAt(int step, WarehouseSettings settings, Formats formats) {
        fault.dieAt(step);
        try {
            open(settings, true, formats).close();
            return false;
        } catch (Failure cut) {
            assertThat(fault.fired()).as(cut.getMessage()).isTrue();
            return true;
        } finally {
            fault.never();
        }
    }

    @Override
    protected void asUser(WarehouseSettings settings, String sql) {
        readAsUser(settings, sql);
    }

    /** In a stock Spark session, with Iceberg's own catalog class. */
    @Override
    protected List<String> readAsUser(WarehouseSettings given, String sql) {
        SparkSettings settings = SparkSettings.of(given);
        SparkSession session = SparkSession.builder()
                .sparkContext(Cluster.newSession(settings).sparkContext())
                .withExtensions(new IcebergSparkSessionExtensions())
                .create();
        session.conf().set("spark.sql.catalog.lake", SparkCatalog.class.getName());
        settings.catalog().forEach((name, value) -> session.conf().set("spark.sql.catalog.lake." + name, value));
        session.sql("use lake.hindsight");
        return session.sql(sql).collectAsList().stream().map(Row::mkString).toList();
    }

    @Test
    void aColumnThatSparkCannotReadIsLeftOutAndAViewIsRefused(@TempDir Path folder) {
        WarehouseSettings given = fresh(folder);
        open(given, true, Formats.KNOWN).close();
        asUser(given, "create table old_city as select 7 as id");
        asUser(given, "create view old_view as select 7 as id");
        SparkSettings settings = SparkSettings.of(given);
        try (Lake lake = new Lake(settings, true, new ErrorTranslator(settings))) {
            BufferedTable table = lake.get("old_city");
            table.table()
                    .updateSchema()
                    .addColumn("opens", Types.TimeType.get())
                    .commit();
            table.publish();
        }
        try (Warehouse writer = open(given, true, Formats.KNOWN)) {
            ForeignTable table = writer.columnsOf("old_city").orElseThrow();
            assertThat(table.columns()).containsExactly(new Column("id", SqlType.INT));
            assertThat(Sql.numbers(writer, table.select(writer.dialect(), List.of("id"))))
                    .containsExactly(7);
            assertThatThrownBy(() -> writer.columnsOf("old_view")).hasMessageContaining("is a view");
        }
    }

    @Override
    protected List<UsersColumn> ownTypes() {
        return List.of(
                new UsersColumn("boolean", "true", true),
                new UsersColumn(
                        "timestamp_ntz", "timestamp_ntz'2020-01-01 02:00:00'", LocalDateTime.parse("2020-01-01T02:00")),
                new UsersColumn(
                        "timestamp", "timestamp'2020-01-01 02:00:00+02:00'", OffsetDateTime.parse("2020-01-01T00:00Z")),
                new UsersColumn("binary", "X'61'", new byte[] {97}),
                new UsersColumn("string", "'\uFFFF0041'", "\uFFFF0041"),
                new UsersColumn("array<int>", "array(1)", "[1]"));
    }

    @Override
    protected boolean takesAnySchemaName() {
        return false;
    }

    @Override
    protected boolean addsForeignKeys() {
        return false;
    }
}
