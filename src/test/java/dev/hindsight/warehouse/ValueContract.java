package dev.hindsight.warehouse;

import static dev.hindsight.warehouse.Fixtures.alias;
import static dev.hindsight.warehouse.Fixtures.commit;
import static dev.hindsight.warehouse.Fixtures.fill;
import static dev.hindsight.warehouse.Fixtures.ids;
import static dev.hindsight.warehouse.Fixtures.replace;
import static dev.hindsight.warehouse.Fixtures.row;
import static dev.hindsight.warehouse.Fixtures.rows;
import static dev.hindsight.warehouse.Fixtures.select;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.encoding.ValueEncoder;
import dev.hindsight.warehouse.TableDefinition.Role;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Values come back as they went in, by every way in. */
abstract class ValueContract {
    private final Bench bench;
    private final Warehouse warehouse;

    ValueContract(Bench bench) {
        this.bench = bench;
        warehouse = bench.writer();
    }

    @Test
    void theSamplesCoverEveryType() {
        assertThat(Samples.BY_TYPE.keySet().stream().map(SqlType::kind)).contains(SqlType.Kind.values());
    }

    @ParameterizedTest
    @EnumSource(names = {"ARCHIVE", "DIMENSION"})
    void everyTypeIsStoredExactly(Role role) {
        TableDefinition table = bench.table(role, Samples.declarations());
        fill(warehouse, table, Samples.rows());
        assertSamples(table, rows(warehouse, table));
    }

    @Test
    void aScanGivesAndEncodesTheValuesOfAQuery() {
        TableDefinition table = bench.table(Role.ARCHIVE, Samples.declarations());
        fill(warehouse, table, Samples.rows());
        Alias t = alias(warehouse, table);
        List<Object[]> scanned = new ArrayList<>();
        try (Cursor cursor = warehouse.scan(select(t, table).orderBy(t.get("id")), table.types())) {
            while (cursor.advance()) {
                scanned.add(cursor.values());
                for (int i = 0; i < table.columns().size(); i++) {
                    ValueEncoder direct = new ValueEncoder();
                    cursor.encode(i, direct);
                    ValueEncoder boxed = new ValueEncoder().write(cursor.value(i));
                    assertThat(Arrays.copyOf(direct.array(), direct.length()))
                            .as("%s in row %d", table.columns().get(i), cursor.number(0))
                            .isEqualTo(Arrays.copyOf(boxed.array(), boxed.length()));
                }
            }
        }
        assertSamples(table, scanned);
    }

    @ParameterizedTest
    @CsvSource({"0", "3", "4", "9", "18"})
    void aScanReadsDecimalsOfEveryLength(int scale) {
        TableDefinition table = bench.table(Role.ARCHIVE, "amount decimal(18," + scale + ")");
        Random random = new Random(scale);
        Object[][] written = LongStream.range(0, 500)
                .mapToObj(id -> {
                    int digits = 1 + random.nextInt(18);
                    long zeros = (long) Math.pow(10, random.nextInt(digits));
                    long unscaled = random.nextLong() % (long) Math.pow(10, digits) / zeros * zeros;
                    return row(id, BigDecimal.valueOf(unscaled, scale));
                })
                .toArray(Object[][]::new);
        fill(warehouse, table, written);
        Alias t = alias(warehouse, table);
        try (Cursor cursor = warehouse.scan(select(t, table).orderBy(t.get("id")), table.types())) {
            for (Object[] expected : written) {
                assertThat(cursor.next()).isEqualTo(expected);
            }
        }
    }

    @Test
    void aScanMayBeEmptyOrLeftEarly() {
        TableDefinition table = bench.table(Role.ARCHIVE);
        fill(warehouse, table, row(1L), row(2L));
        Alias t = alias(warehouse, table);
        try (Cursor none = warehouse.scan(select(t, table).where(t.get("id").isNull()), table.types())) {
            assertThat(none.advance()).isFalse();
        }
        try (Cursor left = warehouse.scan(select(t, table), table.types())) {
            assertThat(left.advance()).isTrue();
        }
        assertThat(rows(warehouse, table)).hasSize(2);
    }

    @Test
    void everyTypeSurvivesAStageOfAQueryAndAReplacement() {
        TableDefinition table = bench.table(Role.DIMENSION, Samples.declarations());
        replace(warehouse, table, () -> {}, Samples.rows());
        try (Stage copy = warehouse.stage(select(alias(warehouse, table), table))) {
            assertThat(copy.size()).isEqualTo(Samples.rows().length);
            assertSamples(table, rows(warehouse, Alias.of(copy.table(), "c"), table));
        }
    }

    @Test
    void aLiteralOfEveryTypeEqualsItsStoredValueAndNoOther() {
        TableDefinition table = bench.table(Role.ARCHIVE, Samples.declarations());
        fill(warehouse, table, Samples.rows());
        Dialect dialect = warehouse.dialect();
        Alias t = alias(warehouse, table);
        Object[][] samples = Samples.rows();
        for (int c = 1; c < table.columns().size(); c++) {
            Column column = table.columns().get(c);
            int values = Samples.BY_TYPE.get(column.type()).size();
            List<Field<?>> matches = new ArrayList<>();
            for (int n = 0; n <= values; n++) {
                Condition same = Sql.pairwise(
                        dialect.exact(t.get(column.name()), column.type()),
                        dialect.exact(dialect.literal(samples[n][c], column.type()), column.type()),
                        dialect::same);
                matches.add(Sql.flag(same).as("m" + n));
            }
            Select<?> query = DSL.select(matches)
                    .from(t.table())
                    .where(t.number("id").le((long) values))
                    .orderBy(t.get("id"));
            List<Object[]> grid = rows(warehouse, query, Collections.nCopies(values + 1, SqlType.BIGINT));
            assertThat(grid).hasSize(values + 1);
            for (int n = 0; n <= values; n++) {
                Object[] diagonal = Collections.nCopies(values + 1, 0L).toArray();
                diagonal[n] = 1L;
                assertThat(grid.get(n)).as("value %d of %s", n, column.type()).isEqualTo(diagonal);
            }
        }
    }

    @Test
    void textInAFixedTableStaysText() {
        List<Object[]> ddl = IntStream.range(0, Samples.TEXTS.size())
                .mapToObj(n ->
                        row(900L, (long) n, new byte[10], LocalDateTime.of(2024, 3, 10, 0, 30), Samples.TEXTS.get(n)))
                .toList();
        commit(warehouse, () -> warehouse.put(FixedTables.DDL, ddl));
        assertThat(warehouse.read(FixedTables.DDL))
                .filteredOn(row -> row[0].equals(900L))
                .containsExactlyInAnyOrderElementsOf(ddl);
    }

    @Test
    void valuesOfAMegabyteAreKeptEvenInALookupColumn() {
        TableDefinition table = bench.table(Role.ARCHIVE, "note nvarchar(max)", "picture varbinary(max)");
        byte[] noise = new byte[1 << 20];
        new Random(1).nextBytes(noise);
        Object[] big = row(1L, Base64.getEncoder().encodeToString(noise), noise);
        fill(warehouse, table, big, row(2L, "small", new byte[1]));
        assertThat(Objects.deepEquals(rows(warehouse, table).get(0), big)).isTrue();
    }

    @Test
    void aDimensionsTimesAreCutToTheMicrosecond() {
        TableDefinition table = bench.table(Role.ARCHIVE, "moment datetime2(7)", "clock time(7)");
        LocalDateTime last = LocalDateTime.parse("9999-12-31T23:59:59.9999999");
        fill(warehouse, table, row(1L, last, last.toLocalTime()));
        Alias t = alias(warehouse, table);
        List<SqlType> types = table.types().subList(1, 3);
        Select<?> query = DSL.select(
                        warehouse
                                .dialect()
                                .toMicroseconds(t.get("moment"), types.get(0))
                                .as("m"),
                        warehouse
                                .dialect()
                                .toMicroseconds(t.get("clock"), types.get(1))
                                .as("c"))
                .from(t.table());
        LocalDateTime cut = LocalDateTime.parse("9999-12-31T23:59:59.999999");
        assertThat(rows(warehouse, query, types)).containsExactly(row(cut, cut.toLocalTime()));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            bit               | 1                          | int           | 1
            bit               | 1                          | decimal(5,2)  | 1.00
            int               | -2147483648                | bigint        | -2147483648
            bigint            | 9223372036854775807        | decimal(21,2) | 9223372036854775807.00
            decimal(5,2)      | -1.25                      | decimal(12,4) | -1.2500
            decimal(5,2)      | 0.10                       | float         | 0.1
            real              | 0.1                        | float         | 0.10000000149011612
            date              | 1582-10-10                 | datetime2(3)  | 1582-10-10T00:00:00
            bit               | 1                          | nvarchar(max) | true
            int               | -7                         | nvarchar(max) | -7
            decimal(5,2)      | 0.50                       | nvarchar(max) | 0.50
            decimal(2,2)      | -0.50                      | nvarchar(max) | -0.50
            float             | 2                          | nvarchar(max) | 2.0
            date              | 0001-01-01                 | nvarchar(max) | 0001-01-01
            time(3)           | 01:02:03.25                | nvarchar(max) | 01:02:03.25
            datetime2(6)      | 2024-03-10 00:30:00.5      | nvarchar(max) | 2024-03-10T00:30:00.5
            datetimeoffset(0) | 2024-03-10 00:30:00 +00:00 | nvarchar(max) | 2024-03-10T00:30:00Z
            uniqueidentifier  | 6F9619FF-8B86-D011-B42D-00C04FC964FF | nvarchar(max) | 6f9619ff-8b86-d011-b42d-00c04fc964ff
            varbinary(4)      | 0x00ab                     | nvarchar(max) | 0x00AB
            """)
    void aConversionGivesTheSameValueOnEveryEngine(String from, String value, String to, String expected) {
        SqlType source = SqlType.parse(from);
        SqlType target = SqlType.parse(to);
        Dialect dialect = warehouse.dialect();
        Select<?> query = DSL.select(
                dialect.convert(dialect.literal(ValueText.parse(value, source), source), source, target)
                        .as("v"),
                dialect.convert(dialect.literal(null, source), source, target).as("n"));
        assertThat(rows(warehouse, query, List.of(target, target)))
                .containsExactly(row(ValueText.parse(expected, target), null));
    }

    @Test
    void logPositionsOrderAsUnsignedBytes() {
        TableDefinition table = bench.table(Role.ARCHIVE, "lsn binary(10)");
        List<Object> lsns = Stream.of("000000000000000000FF", "7F000000000000000000", "80000000000000000001")
                .map(hex -> ValueText.parse(hex, SqlType.LSN))
                .toList();
        fill(warehouse, table, row(1L, lsns.get(0)), row(2L, lsns.get(1)), row(3L, lsns.get(2)));
        Alias t = alias(warehouse, table);
        assertThat(ids(warehouse, t, t.get("lsn").ge(warehouse.dialect().literal(lsns.get(1), SqlType.LSN))))
                .containsExactly(2L, 3L);
    }

    private static void assertSamples(TableDefinition table, List<Object[]> read) {
        Object[][] written = Samples.rows();
        assertThat(read).hasSameSizeAs(written);
        List<String> bent = new ArrayList<>();
        for (int n = 0; n < written.length; n++) {
            for (int c = 0; c < written[n].length; c++) {
                if (!Samples.kept(written[n][c], read.get(n)[c])) {
                    bent.add(table.types().get(c) + ": " + shown(written[n][c]) + " came back as "
                            + shown(read.get(n)[c]));
                }
            }
        }
        assertThat(bent).isEmpty();
    }

    private static String shown(Object value) {
        return value == null ? "NULL" : "[" + ValueText.format(value) + "]";
    }
}
