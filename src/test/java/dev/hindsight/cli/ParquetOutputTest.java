package dev.hindsight.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.archive.layout.ExactParts;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.output.ResultType;
import dev.hindsight.output.RowPrinter;
import dev.hindsight.released.DuckDbFixture;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.ParquetFiles;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.Samples;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ParquetOutputTest {
    @TempDir
    Path folder;

    private Path file() {
        return folder.resolve("it's.parquet");
    }

    /** As a reader sees the file, which FILE stands for. */
    private List<String> query(String sql) {
        return TestEngine.column(
                "jdbc:duckdb:", sql.replace("FILE", "'" + file().toString().replace("'", "''") + "'"));
    }

    private List<String> schema() {
        return query("select column_name || ' ' || column_type from (describe from FILE)");
    }

    private Cli.Result write(Cli cli, String command) {
        return cli.run((command + " --format parquet --output it's.parquet").split(" "));
    }

    @Test
    void everyValueOfEveryTypeCanBeReadBackExactly() {
        List<SqlType> types = List.copyOf(Samples.BY_TYPE.keySet());
        List<String> names =
                IntStream.range(0, types.size()).mapToObj(i -> "c" + i).toList();
        int most = Samples.BY_TYPE.values().stream().mapToInt(List::size).max().orElseThrow();
        List<Object[]> rows = IntStream.rangeClosed(0, most)
                .mapToObj(n -> Samples.BY_TYPE.values().stream()
                        .map(values -> n < values.size() ? values.get(n) : null)
                        .toArray())
                .toList();
        try (RowPrinter printer = new ParquetPrinter(
                file(), names, types.stream().map(ResultType::exact).toList(), Reporter.SILENT)) {
            rows.forEach(printer::print);
        }
        assertThat(schema()).noneMatch(column -> column.contains("UUID"));
        try (ParquetFiles files = ParquetFiles.open(folder)) {
            for (int i = 0; i < types.size(); i++) {
                boolean isGuid = types.get(i).family() == SqlType.Family.GUID;
                ExactParts parts = new ExactParts(isGuid ? SqlType.TEXT : types.get(i));
                List<Column> columns = parts.columns(names.get(i));
                try (Rows read = files.read(file(), columns)) {
                    for (Object[] row : rows) {
                        Object expected = row[i] instanceof UUID guid ? guid.toString() : row[i];
                        assertThat(parts.join(read.next(), 0))
                                .as("%s", types.get(i))
                                .isEqualTo(expected);
                    }
                    assertThat(read.next()).isNull();
                }
            }
        }
    }

    @Test
    void namesThatClashAreNumberedAndValuesOfEarlierTypesAreWidened() {
        List<ResultType> types = new ArrayList<>(List.of(ResultType.NAMES));
        Stream.of("decimal(12,2)", "float", "datetime2(7)", "nvarchar(max)")
                .forEach(type -> types.add(ResultType.exact(SqlType.parse(type))));
        try (RowPrinter printer = new ParquetPrinter(
                file(), List.of("changed", "Changed", "changed_2", "at", "at__100ns"), types, Reporter.SILENT)) {
            printer.print(List.of("a,b", "\"c\""), 7L, new BigDecimal("1.25"), LocalDate.of(1, 1, 1), new byte[] {10});
            printer.print(List.of(), true, 0.5f, null, 12L);
            printer.print(null, null, null, null, null);
        }
        assertThat(schema())
                .containsExactly(
                        "changed VARCHAR[]",
                        "Changed_3 DECIMAL(12,2)",
                        "changed_2 DOUBLE",
                        "at TIMESTAMP",
                        "at__100ns VARCHAR",
                        "at__100ns_2 SMALLINT");
        assertThat(
                        query(
                                "select concat_ws(' ', len(changed), changed[1], changed[2], changed_3, changed_2, \"at\", at__100ns) from FILE"))
                .containsExactly("2 a,b \"c\" 7.00 1.25 0001-01-01 00:00:00 0x0A", "0 1.00 0.5 12", "");
    }

    @Test
    void theThreeCommandsWriteTheirAnswersWithTypes() throws IOException {
        Cli cli = new DuckDbFixture(folder).cli();
        Cli.Result changes =
                write(cli, "changes dbo.customer --mode all-with-old").expect(0);
        Cli.Result printed = cli.run("changes dbo.customer --mode all-with-old --format jsonl".split(" "));
        assertThat(changes.out()).isEmpty();
        assertThat(changes.err()).contains("erased").contains(printed.err().split("\n"));
        assertThat(schema())
                .startsWith(
                        "lsn BLOB",
                        "commit_time TIMESTAMP WITH TIME ZONE",
                        "operation INTEGER",
                        "changed VARCHAR[]",
                        "id INTEGER")
                .contains("tier VARCHAR", "visits BIGINT");
        assertThat(
                        query(
                                "select concat_ws(' ', '0x' || hex(lsn), epoch_ms(commit_time), operation, len(changed), tier) from FILE"))
                .isEqualTo(printed.rows().stream()
                        .map(row -> String.join(
                                        " ",
                                        row.get("lsn").asText(),
                                        Long.toString(Instant.parse(
                                                        row.get("commit_time").asText())
                                                .toEpochMilli()),
                                        row.get("operation").asText(),
                                        Integer.toString(row.get("changed").size()),
                                        row.at("/row/tier").asText(""))
                                .strip())
                        .toList());

        write(cli, "as-of dbo.sample 2030-01-01").expect(0);
        List<String> columns = schema();
        assertThat(columns)
                .contains(
                        "Flag BOOLEAN",
                        "Cash DECIMAL(19,4)",
                        "Clock TIME",
                        "Exact TIMESTAMP",
                        "Guid VARCHAR",
                        "Zoned__offset SMALLINT");
        assertThat(query("select id from FILE")).isNotEmpty();
        write(cli, "as-of dbo.sample 2030-01-01 --key 999").expect(0);
        assertThat(schema()).isEqualTo(columns);
        assertThat(query("select id from FILE")).isEmpty();

        write(cli, "export dim_customer").expect(0);
        assertThat(schema())
                .contains(
                        "customer_key BIGINT",
                        "since TIMESTAMP WITH TIME ZONE",
                        "is_current BOOLEAN",
                        "opened_lsn BLOB");
        assertThat(query("select customer_key from FILE"))
                .isEqualTo(cli.run("export", "dim_customer", "--format", "jsonl").rows().stream()
                        .map(row -> row.get("customer_key").asText())
                        .toList());
    }

    @Test
    void aFileIsReplacedWholeOrLeftAlone() throws IOException {
        Cli cli = new DuckDbFixture(folder).cli().write("it's.parquet", "earlier");
        Files.setPosixFilePermissions(file(), PosixFilePermissions.fromString("rw-------"));
        Files.createSymbolicLink(folder.resolve("link"), folder.resolve("warehouse.duckdb"));
        List<Path> before = files();
        write(cli, "export dim_nothing").expect(2);
        write(cli, "as-of dbo.customer 2030-01-01 --columns nothing").expect(2);
        assertThat(file()).hasContent("earlier");
        assertThat(cli.run("export", "dim_customer", "--format", "parquet")
                        .expect(2)
                        .err())
                .contains("--output");
        for (String refused : List.of(
                "mappings | is a folder",
                "nowhere/x | no folder",
                "mappings/../warehouse.duckdb | belongs to the warehouse",
                "warehouse.duckdb.wal | belongs to the warehouse",
                "link | belongs to the warehouse",
                "hindsight.yaml | is the configuration")) {
            List<String> parts = List.of(refused.split(" \\| "));
            assertThat(cli.run("export", "dim_customer", "--output", parts.get(0))
                            .expect(2)
                            .err())
                    .contains(parts.get(1));
        }

        assertThat(cli.run("export dim_customer --output it's.parquet".split(" "))
                        .expect(0)
                        .err())
                .contains("add --format parquet");
        assertThat(cli.run("export dim_customer --format csv --output it's.parquet".split(" "))
                        .expect(0)
                        .out())
                .isEmpty();
        assertThat(Files.readString(file()))
                .isEqualTo(cli.run("export", "dim_customer", "--format", "csv").out());
        write(cli, "export dim_customer").expect(0);
        assertThat(Files.getPosixFilePermissions(file())).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(files()).isEqualTo(before);
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> all = Files.list(folder)) {
            return all.sorted().toList();
        }
    }
}
