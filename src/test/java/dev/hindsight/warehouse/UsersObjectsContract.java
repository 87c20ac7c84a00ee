package dev.hindsight.warehouse;

import static dev.hindsight.warehouse.Fixtures.alias;
import static dev.hindsight.warehouse.Fixtures.fill;
import static dev.hindsight.warehouse.Fixtures.replace;
import static dev.hindsight.warehouse.Fixtures.reshaped;
import static dev.hindsight.warehouse.Fixtures.row;
import static dev.hindsight.warehouse.Fixtures.rows;
import static dev.hindsight.warehouse.Fixtures.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.TableDefinition.Role;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Users' own tables and foreign keys. */
abstract class UsersObjectsContract {
    private final WarehouseContract engine;
    private final Bench bench;

    UsersObjectsContract(WarehouseContract engine, Bench bench) {
        this.engine = engine;
        this.bench = bench;
        bench.writer();
    }

    @Test
    void aUsersTableIsFoundInAnyLetterCaseAndItsValuesAreRead() {
        List<UsersColumn> columns = new ArrayList<>(List.of(
                new UsersColumn("int", "7", 7L),
                new UsersColumn("smallint", "null", null),
                new UsersColumn("numeric(9,2)", "1.5", new BigDecimal("1.50")),
                new UsersColumn("date", "cast('1900-01-01' as date)", LocalDate.of(1900, 1, 1)),
                new UsersColumn("varchar(9)", "'café'", "café")));
        columns.addAll(engine.ownTypes());
        List<String> names =
                IntStream.range(0, columns.size()).mapToObj(i -> "c" + i).toList();
        bench.asUser(names.stream()
                .map(name -> name + " " + columns.get(names.indexOf(name)).type())
                .collect(Collectors.joining(", ", "create table old_customer (", ")")));
        bench.asUser(columns.stream()
                .map(UsersColumn::literal)
                .collect(Collectors.joining(", ", "insert into old_customer values (", ")")));
        try (Warehouse reader = bench.open(false)) {
            ForeignTable table = reader.columnsOf("Old_Customer").orElseThrow();
            assertThat(table.name()).isEqualTo("old_customer");
            assertThat(Sql.names(table.columns())).isEqualTo(names);
            assertThat(rows(
                            reader,
                            table.select(reader.dialect(), names),
                            table.columns().stream().map(Column::type).toList()))
                    .containsExactly(columns.stream().map(UsersColumn::read).toArray());
            assertThat(reader.columnsOf("old_custome")).isEmpty();
            assertThat(reader.columnsOf("nowhere.old_customer")).isEmpty();
            assertThat(reader.referencesTo("old_customer")).isEmpty();
        }
    }

    @Test
    void aTableInAnotherSchemaIsFoundUnderItsStoredName() {
        Warehouse warehouse = bench.writer();
        TableDefinition table = Fixtures.table("legacy.old city", Role.DIMENSION, "a int");
        fill(warehouse, table, row(1L, 10L));
        assertThat(warehouse.columnsOf("Legacy.Old City").orElseThrow())
                .returns(table.name(), ForeignTable::name)
                .returns(table.columns(), ForeignTable::columns);
        assertThat(warehouse.obstaclesToReplacing(reshaped(table, "b int"))).isEmpty();
        assertThat(warehouse.obstaclesToReplacing(bench.table(Role.DIMENSION))).isEmpty();
    }

    @Test
    void aForeignKeyIsListedAndHoldsThroughARebuild() {
        assumeTrue(engine.addsForeignKeys(), "The engine cannot add a foreign key to a table.");
        TableDefinition dimension = bench.table(Role.DIMENSION, "a int");
        TableDefinition facts = bench.table(Role.DIMENSION, "member bigint");
        fill(bench.writer(), dimension, row(-1L, null), row(1L, 10L));
        fill(bench.writer(), facts, row(1L, 1L));
        bench.asUser("alter table " + facts.name() + " add constraint to_member foreign key (member) references "
                + dimension.name() + " (id)");
        List<Column> renamed = List.of(new Column("sk", facts.types().get(0)));
        TableDefinition rekeyed =
                new TableDefinition(dimension.name(), Role.DIMENSION, renamed, List.of("sk"), List.of());
        TableDefinition retyped = reshaped(dimension, "a nvarchar(9)", "b int");
        try (Warehouse reader = bench.open(false)) {
            assertThat(reader.referencesTo(dimension.name()))
                    .containsExactly(new Reference("to_member", facts.name(), List.of("member"), List.of("id"), false));
            assertThat(reader.obstaclesToReplacing(retyped)).isEmpty();
            assertThat(reader.obstaclesToReplacing(rekeyed))
                    .singleElement()
                    .asString()
                    .contains("to_member", dimension.name() + ".id, which would go");
        }
        Warehouse warehouse = bench.writer();
        assertThatThrownBy(() -> replace(warehouse, rekeyed, () -> {}, row(1L))).isInstanceOf(Failure.class);
        String view = dimension.name() + "_current";
        Fixtures.commit(warehouse, () -> warehouse.view(view, select(alias(warehouse, dimension), dimension)));
        warehouse.atomically(() -> {
            fill(warehouse, facts, row(1L, -1L));
            replace(
                    warehouse,
                    retyped,
                    () -> warehouse.view(view, select(alias(warehouse, retyped), retyped)),
                    row(-1L, null, null),
                    row(2L, "x", 1L));
            fill(warehouse, facts, row(1L, 2L));
        });
        assertThat(rows(warehouse, facts)).containsExactly(row(1L, 2L));
        assertThat(warehouse.referencesTo(dimension.name())).hasSize(1);
        assertThat(bench.readAsUser("select a from " + view + " where b = 1")).containsExactly("x");
    }
}
