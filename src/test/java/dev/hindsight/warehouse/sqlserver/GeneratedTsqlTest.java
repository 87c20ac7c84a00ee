package dev.hindsight.warehouse.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.warehouse.ChangelogReader;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.TestFormats;
import dev.hindsight.warehouse.WarehouseFormat;
import dev.hindsight.warehouse.jdbc.FixedTableNamer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import liquibase.change.DbmsTargetedChange;
import liquibase.changelog.ChangeLogParameters;
import liquibase.database.Database;
import liquibase.database.DatabaseList;
import liquibase.database.core.MSSQLDatabase;
import liquibase.parser.core.yaml.YamlChangeLogParser;
import liquibase.resource.ClassLoaderResourceAccessor;
import liquibase.resource.ResourceAccessor;
import liquibase.sql.Sql;
import liquibase.sqlgenerator.SqlGeneratorFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With no server at hand, a parser that others wrote judges what the commands would send. */
class GeneratedTsqlTest {
    @Test
    void everyStatementOfEveryCommandIsTsql(@TempDir Path folder) throws IOException {
        List<String> forSource = Workload.run(folder, "mirror:warehouse").forSource();
        String script = Files.readString(folder.resolve("warehouse.sql"));
        assertThat(script)
                .contains("select * into [#", "create view", "update t set", "lag(", "first_value(", "collate");
        assertTsql(List.of(script.split(MirrorEngine.SEPARATOR)));
        assertThat(forSource).anyMatch(sql -> sql.contains("sp_cdc_enable_table"));
        assertThat(shapes(forSource)).flatMap(TsqlParser::syntaxFaults).isEmpty();
    }

    @Test
    void theChangelogIsTsql() throws Exception {
        for (WarehouseFormat format : Formats.KNOWN.all()) {
            assertTsql(statementsOf(format));
        }
    }

    @Test
    void inANamedSchemaTheChangelogHasNoBareTable() throws Exception {
        FixedTableNamer namer = new FixedTableNamer(new SqlServerDialect("It's $1"), Formats.KNOWN);
        for (WarehouseFormat format : Formats.KNOWN.all()) {
            List<String> statements = statementsOf(format).stream()
                    .map(statement -> namer.modifySql(statement, null))
                    .toList();

            assertTsql(statements);
            assertThat(statements)
                    .allMatch(sql -> sql.contains("[It's $1].[hindsight_"))
                    .noneMatch(sql -> sql.contains(" hindsight_"));
        }
    }

    @Test
    void aLaterFormatGetsSqlServersTypesAndNoKeyOnText() throws Exception {
        List<String> statements = statementsOf(TestFormats.NEXT);
        assertTsql(statements);
        assertThat(String.join("\n", statements))
                .containsSubsequence(
                        "create table hindsight_test_notes",
                        "nvarchar(max)",
                        "create table hindsight_test_labels",
                        "varbinary(max)",
                        "alter table hindsight_test_notes add primary key",
                        "values (" + TestFormats.NEXT.number() + ")")
                .doesNotContain("alter table hindsight_test_labels");
    }

    /** As Liquibase generates them for SQL Server. */
    private static List<String> statementsOf(WarehouseFormat format) throws Exception {
        Database database = new MSSQLDatabase();
        ChangeLogParameters parameters = new ChangeLogParameters(database);
        ChangelogReader.TYPE_PROPERTIES.forEach(
                (name, type) -> parameters.set(name, new SqlServerDialect().typeName(type)));
        try (ResourceAccessor resources = new ClassLoaderResourceAccessor()) {
            return new YamlChangeLogParser()
                    .parse(format.changelog(), parameters, resources).getChangeSets().stream()
                            .filter(changeSet -> changeSet.getId().equals(format.changeSetId()))
                            .flatMap(changeSet -> changeSet.getChanges().stream())
                            .filter(change -> DatabaseList.definitionMatches(
                                    ((DbmsTargetedChange) change).getDbms(), database, true))
                            .flatMap(change ->
                                    Stream.of(SqlGeneratorFactory.getInstance().generateSql(change, database)))
                            .map(Sql::toSql)
                            .toList();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select a from t limit 1",
                "select a || b from t",
                "select a from t where true",
                "select a from t order by a nulls first",
                "select a from t order by a fetch next 1 rows only",
                "select a from t where (a, b) in (select 1, 2)",
                "select (a = b) as c from t",
                "select a from t where a is not distinct from b",
                "select a from (select a from t order by a) as s",
                "select a from (select max(a) from t) as s",
                "select a from (with w as (select 1 as a) select a from w) as s",
                "select count(*) from t group by cast(null as int)",
                "select lag(a) over (partition by b) from t",
                "select lag(a) over (order by 1) from t",
                "select max(lag(a) over (order by a)) over (order by a) from t",
                "select max((select 1)) from t",
                "select greatest(a, b) from t",
                "select cast(a as timestamp) from t"
            })
    void theParserRefusesWhatOnlyOtherEnginesTake(String statement) {
        assertThat(TsqlParser.faults(statement)).isNotEmpty();
    }

    static void assertTsql(List<String> statements) {
        assertThat(statements).isNotEmpty();
        for (String statement : shapes(statements)) {
            assertThat(TsqlParser.faults(statement)).as(statement).isEmpty();
        }
    }

    /** One of each group of statements that differ only in their numbers. */
    private static List<String> shapes(List<String> statements) {
        Map<String, String> shapes = new LinkedHashMap<>();
        statements.forEach(statement -> shapes.put(statement.replaceAll("0x\\p{XDigit}+|\\d+", "0"), statement));
        return List.copyOf(shapes.values());
    }
}
