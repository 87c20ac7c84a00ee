package dev.hindsight.warehouse.sqlserver;

import static dev.hindsight.warehouse.Fixtures.commit;
import static dev.hindsight.warehouse.Fixtures.reshaped;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.dimension.DerivedTable;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Fixtures;
import dev.hindsight.warehouse.ForeignTable;
import dev.hindsight.warehouse.Reference;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.TableDefinition.Role;
import dev.hindsight.warehouse.Warehouse;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What the warehouse sends for facts and adoption. Every statement is also parsed. */
class FactStatementsTest {
    private static final TableDefinition SALES = Fixtures.table("sales", Role.DIMENSION, "a int", "b nvarchar(9)");

    private final ScriptedServer server = new ScriptedServer()
            .answer("from sys.columns where", "id,bigint,8,19,0", "a,int,4,10,0", "b,nvarchar,18,0,0");
    private final Warehouse warehouse = server.open(true, Fixtures.SILENT);

    @AfterEach
    void parseEverything() {
        GeneratedTsqlTest.assertTsql(server.statements);
    }

    @Test
    void atomicWorkTakesTheLockAndCommitsOnce() {
        server.answer("select count_big(*) from [#", "1");
        Field<?> moved = warehouse.dialect().scalars().plusSeconds(DSL.field(DSL.name("t")), Sql.ONE);
        warehouse.atomically(() -> {
            try (Stage stage = warehouse.stage(DSL.select(moved.as("a")).from(DSL.name("times")))) {
                commit(warehouse, () -> warehouse.upsertAndRemove(SALES, stage));
                commit(warehouse, () -> warehouse.upsert(SALES, stage));
            }
        });
        assertThat(server.statements).containsOnlyOnce("commit");
        assertThat(String.join("\n", server.statements))
                .containsOnlyOnce("commits', @LockMode")
                .containsSubsequence("delete t", "[_gone] = 1", "update t", "[_gone] = 0", "insert", "[_gone] = 0");
    }

    @Test
    void aDropTakesViewsBeforeTheirTableInOneCommitWithItsRecord() {
        server.answer("select object_id(", "7");
        server.answer("from sys.views where object_id = object_id(N'[dbo].[sales_current]')", "1");
        server.answer("sql_expression_dependencies", "9,mart,report");
        List<String> relations = List.of("sales", "sales_current");
        assertThat(warehouse.viewsOn(relations)).containsExactly("mart.report");
        warehouse.atomically(() -> {
            warehouse.drop(relations);
            commit(warehouse, () -> warehouse.delete(FixedTables.FACTS, "sales"));
        });
        assertThat(server.statements).containsOnlyOnce("commit");
        assertThat(String.join("\n", server.statements))
                .containsSubsequence(
                        "drop view [sales_current]", "drop table [sales]", "delete from [hindsight_facts]");
    }

    @Test
    void aSearchIsIndexedUnlessAnIndexServesAndGivesWayToAChangeOfColumns() {
        List<Field<?>> text = warehouse.dialect().exact(DSL.field(DSL.name("b")), SqlType.parse("nvarchar(9)"));
        warehouse.expectSearches(SALES, List.of(DSL.field(DSL.name("id"))));
        warehouse.expectSearches(SALES, List.of(DSL.field(DSL.name("a"))));
        warehouse.expectSearches(SALES, text);
        String made = server.statements.get(server.statements.size() - 1);
        String index = made.split(" ")[2];
        server.answer("from sys.indexes", index);
        warehouse.expectSearches(SALES, text);
        assertThat(server.statements)
                .filteredOn(sql -> sql.startsWith("create index"))
                .containsExactly("create index " + index + " on [sales] ([b])");
        commit(warehouse, () -> warehouse.define(reshaped(SALES, "a int", "b nvarchar(20)")));
        assertThat(String.join("\n", server.statements)).containsSubsequence("drop index [" + index, "alter column");
    }

    @Test
    void aStoredOffsetIsShownInUtcAsOnTheEnginesThatLackIt() {
        server.answer("as nvarchar(34))", ",2026-03-01 09:30:00.123 +05:45");
        List<Object> shown = new ArrayList<>();
        DerivedTable table = (DerivedTable) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {DerivedTable.class},
                (self, method, arguments) ->
                        method.isDefault() ? InvocationHandler.invokeDefault(self, method, arguments) : List.of());
        table.forEachRow(
                warehouse,
                DSL.select(DSL.field(DSL.name("seen"))).from(DSL.name("sales")),
                List.of(new Column("seen", SqlType.parse("datetimeoffset(3)"))),
                row -> shown.add(row[0]));
        assertThat(shown).map(Object::toString).containsExactly("2026-03-01T03:45:00.123Z");
    }

    @Test
    void aKeyAtEitherEndKeepsItsColumnsFromChanging() {
        server.answer("k.referenced_object_id =", "to_sale,mart,returns,1,x,id", "to_sale,mart,returns,1,y,b");
        server.answer("where k.parent_object_id =", "to_day,dbo,sales,0,a,id");
        assertThat(warehouse.referencesTo("sales"))
                .containsExactly(new Reference("to_sale", "mart.returns", List.of("x", "y"), List.of("id", "b"), true));
        assertThat(warehouse.obstaclesToReplacing(SALES)).isEmpty();
        assertThat(warehouse.obstaclesToReplacing(reshaped(SALES, "a bigint")))
                .containsExactly(
                        "The foreign key to_sale of mart.returns needs sales.b, which would go. Drop the key first.",
                        "The foreign key to_day of sales needs sales.a, which would change its type. Drop the key first.");
    }

    @Test
    void aUsersTextIsReadAsUnicodeAndAnUnknownTypeAsText() {
        server.answer("from sys.objects", "dbo,DimCity", "old,DimCity");
        server.answer("from sys.columns where", "k,int,4,10,0", "n,char,3,0,0", "g,geography,-1,0,0", "u,point,-1,0,0");
        ForeignTable table = warehouse.columnsOf("DBO.dimcity").orElseThrow();
        warehouse
                .query(table.select(warehouse.dialect(), Sql.names(table.columns())), List.of())
                .close();
        assertThat(server.statements.get(server.statements.size() - 1))
                .isEqualTo("select [k] as [k], cast([n] as nvarchar(3)) as [n], cast([g] as varbinary(max)) as [g],"
                        + " cast([u] as nvarchar(max)) as [u] from [DimCity]");
    }
}
