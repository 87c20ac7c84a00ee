package dev.hindsight.warehouse;

import static dev.hindsight.warehouse.Fixtures.alias;
import static dev.hindsight.warehouse.Fixtures.commit;
import static dev.hindsight.warehouse.Fixtures.fill;
import static dev.hindsight.warehouse.Fixtures.replace;
import static dev.hindsight.warehouse.Fixtures.row;
import static dev.hindsight.warehouse.Fixtures.rows;
import static dev.hindsight.warehouse.Fixtures.select;
import static dev.hindsight.warehouse.Fixtures.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.TableDefinition.Role;
import dev.hindsight.warehouse.jdbc.SqlDialect;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables and columns keep any spelling, and a table may be in a schema of its own. */
abstract class NameContract {
    private final Bench bench;

    NameContract(Bench bench) {
        this.bench = bench;
    }

    /** Each is the name of the table, and of a column too. */
    @ParameterizedTest
    @ValueSource(
            strings = {"Dim Customer", "Dimension.Customer", "It's \"Größe\" $a.$1 {0} ? 50% #\"b\" `顧客`'", "[c].[d]"})
    void aTableLivesItsWholeLifeUnderItsName(String name) {
        Warehouse warehouse = bench.writer();
        TableDefinition table = dimension(name, name + " int", "Closed By nvarchar(9)");
        assertThat(warehouse.exists(name)).isFalse();
        assertThat(warehouse.alterations(table).dropped()).isTrue();
        fill(warehouse, table, row(1L, 10L, null), row(2L, 20L, null));

        TableDefinition wider = dimension(name, name + " bigint", "Closed By nvarchar(9)", "No. 2 int");
        fill(warehouse, wider, row(2L, Long.MAX_VALUE, "update", 5L));
        assertThat(warehouse.alterations(wider))
                .isEqualTo(new Alterations(name, false, List.of(), List.of(), List.of()));
        assertThat(all(name, wider)).containsExactly(row(1L, 10L, null, null), row(2L, Long.MAX_VALUE, "update", 5L));

        replace(warehouse, table, () -> defineCurrent(table), row(3L, 30L, null));
        warehouse.purge(table);
        bench.close();
        assertThat(bench.writer().exists(name + "_current")).isTrue();
        assertThat(all(name + "_current", table)).containsExactly(row(3L, 30L, null));
        assertThat(bench.readAsUser("select " + quoted(name) + " from " + asUsersWrite(name + "_current")))
                .containsExactly("30");
    }

    @Test
    void rowsAreAppendedInASchemaAndATableOfThatNameElsewhereIsLeftAlone() {
        TableDefinition here = Fixtures.table("twin", Role.ARCHIVE, "Unit Price int");
        TableDefinition there = Fixtures.table("Else Where.twin", Role.ARCHIVE, "Unit Price int");
        fill(bench.writer(), here, row(1L, 1L));
        assertThat(bench.writer().exists(there.name())).isFalse();
        fill(bench.writer(), there, row(2L, 2L));
        String mark = bench.writer().removalMark(there.name(), 1);
        commit(bench.writer(), () -> write(bench.writer(), there, row(3L, 3L)));
        assertThat(bench.writer().removalMark(there.name(), 2)).isEqualTo(mark);
        assertThat(rows(bench.writer(), here)).containsExactly(row(1L, 1L));
        assertThat(rows(bench.writer(), there)).containsExactly(row(2L, 2L), row(3L, 3L));
    }

    @Test
    void aBareNameInAViewMeansTheWarehousesOwnSchema() {
        TableDefinition archive = Fixtures.table("city", Role.ARCHIVE, "n int");
        TableDefinition dimension = Fixtures.table("Mart.city", Role.DIMENSION, "n int");
        fill(bench.writer(), archive, row(1L, 1L));
        fill(bench.writer(), dimension, row(1L, 2L));
        Alias a = Alias.of(bench.writer().dialect().table(archive.name()), "a");
        Alias d = alias(bench.writer(), dimension);
        commit(bench.writer(), () -> bench.writer()
                .view("Mart.city_keys", select(a, archive).join(d.table()).on(Sql.equal(a.get("id"), d.get("id")))));
        assertThat(rows(bench.writer(), Alias.of(bench.writer().dialect().table("Mart.city_keys"), "v"), archive))
                .containsExactly(row(1L, 1L));
        assertThat(bench.readAsUser("select n from " + asUsersWrite("Mart.city_keys")))
                .containsExactly("1");
    }

    @Test
    void usersViewsInEitherSchemaAreFoundAndKept() {
        String name = "Sales Mart.Stock Item";
        TableDefinition table = dimension(name, "Unit Price int", "Closed By nvarchar(9)", "Spare int");
        replace(bench.writer(), table, () -> defineCurrent(table), row(1L, 5L, "delete", 0L));
        bench.asUser(
                "create view prices as select " + quoted("Unit Price") + " from " + asUsersWrite(name + "_current"));
        bench.asUser("create view " + asUsersWrite("Sales Mart.ends") + " as select " + quoted("Closed By") + " from "
                + asUsersWrite(name));
        try (Warehouse reader = bench.open(false)) {
            List<String> ours = List.of(name + "_current");
            assertThat(reader.viewsNeeding(name, ours, Set.of("Unit Price")))
                    .singleElement()
                    .asString()
                    .endsWith("prices");
            assertThat(reader.viewsNeeding(name, ours, Set.of("Closed By")))
                    .singleElement()
                    .asString()
                    .contains("Sales Mart", ".ends");
            assertThat(reader.viewsNeeding(name, ours, Set.of("Spare"))).isEmpty();
        }

        TableDefinition breaking = dimension(name, "Spare int", "Closed By nvarchar(9)");
        assertRefused(() -> replace(bench.writer(), breaking, () -> defineCurrent(breaking)), "prices");
        TableDefinition next = dimension(name, "Unit Price bigint", "Closed By nvarchar(9)");
        replace(bench.writer(), next, () -> defineCurrent(next), row(1L, 6L, "update"));
        assertThat(bench.readAsUser("select * from prices")).containsExactly("6");
        assertThat(bench.readAsUser("select * from " + asUsersWrite("Sales Mart.ends")))
                .containsExactly("update");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Cased.Item", "cased.ITEM 2", "Ärger"})
    void aNameInAnotherCaseIsEitherTakenOrAnotherTable(String name) {
        TableDefinition first = Fixtures.table(name.toLowerCase(Locale.ROOT), Role.DIMENSION, "n int");
        TableDefinition second = Fixtures.table(name, Role.DIMENSION, "n int");
        fill(bench.writer(), first, row(1L, 1L));
        boolean taken = bench.writer().exists(name);
        replace(bench.writer(), second, () -> {}, row(1L, 2L));
        assertThat(rows(bench.writer(), second)).containsExactly(row(1L, 2L));
        assertThat(rows(bench.writer(), first)).containsExactly(row(1L, taken ? 2L : 1L));
    }

    @Test
    void onlyAReplacementRespellsColumnsAndItMayRespellThemAll() {
        TableDefinition plain = bench.table(Role.DIMENSION, "city int");
        fill(bench.writer(), plain, row(1L, 1L));
        assertRefused(() -> fill(bench.writer(), Fixtures.reshaped(plain, "City int")), "letter case");
        TableDefinition exact = dimension(plain.name(), "City int");
        replace(bench.writer(), exact, () -> {}, row(1L, 2L));
        fill(bench.writer(), exact, row(1L, 3L));
        assertThat(bench.writer().alterations(exact).fault()).isEmpty();
        assertThat(all(exact.name(), exact)).containsExactly(row(1L, 3L));
    }

    @Test
    void aTableInANewSchemaIsUndoneWithItsTransaction() {
        TableDefinition table = dimension("Undone.Item", "Code int");
        Failure trouble = Failure.badInput("Stop.");
        assertThatThrownBy(() -> replace(bench.writer(), table, () -> {
                    throw trouble;
                }))
                .isSameAs(trouble);
        assertThat(bench.writer().exists(table.name())).isFalse();
        replace(bench.writer(), table, () -> {}, row(1L, 1L));
        assertThat(all(table.name(), table)).containsExactly(row(1L, 1L));
    }

    @Test
    void aNameThatCannotBeHeldIsRefused() {
        assertRefused(
                () -> commit(bench.writer(), () -> bench.writer().define(dimension("Two\nLines", "n int"))),
                "no table can be named");
        assertRefused(
                () -> commit(bench.writer(), () -> bench.writer().define(dimension("Refused.Item", "a\tb int"))),
                "no column can be named");
        assertThat(bench.writer().exists("Refused.Item")).isFalse();
    }

    /** Keyed by {@code Row Key}, and with settled rows if it has the column {@code Closed By}. */
    private static TableDefinition dimension(String name, String... declarations) {
        TableDefinition plain = Fixtures.table(name, Role.DIMENSION, declarations);
        List<Column> columns = plain.columns().stream()
                .map(column -> column.name().equals("id") ? new Column("Row Key", SqlType.BIGINT) : column)
                .toList();
        return new TableDefinition(
                name,
                Role.DIMENSION,
                columns,
                List.of("Row Key"),
                plain.lookup(),
                Sql.names(columns).contains("Closed By") ? new TableDefinition.Settled("Closed By", "update") : null);
    }

    private void defineCurrent(TableDefinition table) {
        bench.writer().view(table.name() + "_current", select(alias(bench.writer(), table), table));
    }

    private List<Object[]> all(String relation, TableDefinition like) {
        Alias t = Alias.of(bench.writer().dialect().table(relation), "t");
        return rows(bench.writer(), select(t, like).orderBy(t.get("Row Key")), like.types());
    }

    private String quoted(String name) {
        return ((SqlDialect) bench.writer().dialect()).quote(name);
    }

    private String asUsersWrite(String relation) {
        return ((SqlDialect) bench.writer().dialect()).quoteTable(relation);
    }

    private static void assertRefused(Runnable failing, String words) {
        assertThatThrownBy(failing::run)
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.status()).isEqualTo(ExitStatus.BAD_INPUT))
                .hasMessageContaining(words);
    }
}
