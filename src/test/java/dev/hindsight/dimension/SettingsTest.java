package dev.hindsight.dimension;

import static dev.hindsight.dimension.Towns.CITY;
import static dev.hindsight.dimension.Towns.CITY_NAME;
import static dev.hindsight.dimension.Towns.CUSTOMER;
import static dev.hindsight.dimension.Towns.JOIN;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The settings that save typing, and the faults that a mapping can have. */
class SettingsTest extends InTowns {
    private void defaults(String lines) throws IOException {
        Files.writeString(folder.resolve("hindsight.yaml"), "defaults:\n" + lines, StandardOpenOption.APPEND);
    }

    private String header(String dimension) {
        return towns.run("export " + dimension + " --format csv")
                .expect(0)
                .out()
                .lines()
                .findFirst()
                .orElseThrow();
    }

    @Test
    void otherColumnsAreThoseThatNoEntryNamesAndLaterOnesToo() {
        towns.map("other_columns: 1\ncolumns:\n  town: { from: city_id, scd: 2 }\n  was: { from: credit, scd: 3 }\n")
                .load();
        server.addColumn(CUSTOMER, "tier int default 1");
        server.enable(CUSTOMER, "customer_v2");
        towns.set(CUSTOMER, 1, "credit", 101);
        towns.load();

        assertThat(header("dim_customer")).startsWith("surrogate_key,id,town,was,credit,tier,valid_from");
        assertThat(towns.versions("id credit was tier"))
                .containsExactly("1 101 100 1", "2 200 null 1", "3 9000 null 1");
    }

    @Test
    void defaultsHoldWhereAMappingIsSilentAndItsTableHasTheColumn() throws IOException {
        defaults(
                """
                  rename: { valid_from: since, valid_to: until }
                  unknown_member: { key: 0, values: { name: Unknown, credit: 0 } }
                  columns: { CREDIT: skip, ModifiedDate: skip }
                  exclude: [mayor]
                """);
        towns.cli().write("mappings/city.yaml", "source: geo.city\ndimension: dim_city\nrename: { valid_to: ended }\n");
        towns.map("").load();

        assertThat(header("dim_customer")).startsWith("surrogate_key,id,city_id,since,until,");
        assertThat(header("dim_city")).startsWith("surrogate_key,id,name,since,ended,");
        assertThat(project.column("select name from dim_city where surrogate_key = 0"))
                .containsExactly("Unknown");
        assertThat(towns.run("as-of geo.city 2030-01-01T00:00").out()).doesNotContain("Quill");

        towns.map("columns:\n  credit: 1\n").run("rebuild dim_customer").expect(0);
        assertThat(towns.versions("surrogate_key credit")).startsWith("0 0", "1 100");

        towns.map("other_columns: 2\ncolumns:\n  was: { from: credit, scd: 3 }\n")
                .run("rebuild dim_customer")
                .expect(0);
        assertThat(header("dim_customer")).startsWith("surrogate_key,id,was,city_id,since,");
    }

    @Test
    void retypingAMappingInOtherWordsNeedsNoRebuild() throws IOException {
        towns.map(JOIN + "where: credit > 0\n" + CITY_NAME).load();
        defaults("  columns: { ModifiedDate: 1 }\n");
        towns.map("where: ([CREDIT]>0)\njoin:\n  City:\n    table: '[GEO].[City]'\n    on: CITY.ID = City_ID\n"
                + CITY_NAME);
        towns.set(CITY, 2, "name", "Cusco");
        towns.load();

        assertThat(towns.versions("city")).containsExactly("Oslo", "Oslo", "Lima", "Cusco");
        assertThat(towns.map(JOIN + "where: credit > 1\n" + CITY_NAME)
                        .run("load")
                        .expect(2)
                        .err())
                .contains("has changed since dim_customer was built");
    }

    @Test
    void aFaultIsReportedWithItsLineAndBuildsNothing() {
        String sql = JOIN + "columns:\n  x: { sql: %s, type: %s, scd: 2 }\n";
        Map.ofEntries(
                        Map.entry(
                                JOIN.replace("city.id", "city.di"),
                                "line 4, join.city.on: geo.city has no captured column di. Did you mean id?"),
                        Map.entry(
                                JOIN.replace("city.id", "ctiy.id"),
                                "line 4, join.city.on: there is no join named ctiy. Did you mean city?"),
                        Map.entry(JOIN.replace("city.id", "city.name"), "line 4, join.city.on: "),
                        Map.entry(JOIN.replace("=", "<"), "line 4, join.city.on: it needs an equality"),
                        Map.entry(
                                JOIN.replace("city_id", "b.id") + "  b: { table: geo.city, on: b.id = id }\n",
                                "line 4, join.city.on: a join can use only the joins above it"),
                        Map.entry(
                                JOIN.replace(" }", ", prefer: nmae }"),
                                "line 4, join.city.prefer: geo.city has no captured column nmae"),
                        Map.entry(JOIN.replace("geo.city", "geo.ctiy"), "line 4, join.city.table: "),
                        Map.entry(
                                JOIN + "where: mayor = 'x'\n",
                                "line 5, where: dbo.customer has no captured column mayor. Did you mean city.mayor?"),
                        Map.entry("where:\n", "line 3, where: it is empty"),
                        Map.entry("where: credit > RAND()\n", "line 3, where: the function RAND is not allowed"),
                        Map.entry(
                                JOIN + CITY_NAME.replace("name", "nmae"),
                                "line 6, columns.city: geo.city has no captured column nmae"),
                        Map.entry(sql.formatted("city.name * 2", "int"), "line 6, columns.x.sql: "),
                        Map.entry(
                                sql.formatted("credit", "integr"),
                                "line 6, columns.x.type: integr is not a SQL Server type"),
                        Map.entry(
                                sql.formatted("credit", "decimal(9,2)"),
                                "line 6, columns.x: inside { }, a value with a comma needs quotes"),
                        Map.entry(
                                "columns:\n  crdit: skip\n",
                                "line 4, columns.crdit: dbo.customer has no captured column crdit"),
                        Map.entry(
                                "unknown_member:\n  values: { credit: none }\n",
                                "line 4, unknown_member.values.credit: "),
                        Map.entry(
                                "unknown_member: { values: { crdit: 0 } }\n",
                                "line 3, unknown_member.values.crdit: dim_customer has no such column"),
                        Map.entry("unknown_member: { key: 1 }\n", "line 3, unknown_member.key: write 0 or a negative"),
                        Map.entry(
                                "names: exact\ncolumns:\n  _x: { from: credit, scd: 2 }\n",
                                "line 5, columns._x: the name _x is kept"))
                .forEach((settings, message) -> assertThat(
                                towns.map(settings).run("load").expect(2).err())
                        .contains("customer.yaml, " + message));

        assertThat(project.column("select table_name from information_schema.tables"))
                .contains("archive_geo_city")
                .noneMatch(table -> table.startsWith("dim_") || table.startsWith("hindsight_keys"));
    }

    @Test
    void aJoinedTableIsArchivedThoughItsDimensionHasAFault() {
        towns.map(JOIN + "where: credit >\n").run("load").expect(2);

        assertThat(towns.run("history geo.city 1").expect(0).out()).contains("Oslo");
    }
}
