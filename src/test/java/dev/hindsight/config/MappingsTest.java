package dev.hindsight.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableName;
import dev.hindsight.naming.Spelling;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MappingsTest {
    private static final String CUSTOMER = "source: dbo.customer\ndimension: dim_customer\n";

    @TempDir
    Path folder;

    private Mappings read(String... namesAndTexts) throws IOException {
        for (int i = 0; i < namesAndTexts.length; i += 2) {
            Files.writeString(folder.resolve(namesAndTexts[i]), namesAndTexts[i + 1].replace("\\n", "\n"));
        }
        return readFolder(folder);
    }

    private static MappedColumn shown(String name, String from, Scd scd) {
        return new MappedColumn(name, new MappedColumn.From(from), scd, false);
    }

    private static Mappings readFolder(Path folder) {
        return MappingsFolder.read(folder, Setting.root(folder, null));
    }

    @Test
    void readsEverySetting() throws IOException {
        Mappings mappings = read(
                "a.yml",
                """
                source: '[Sales].[Order.Item]'
                key: ItemID
                dimension: DimItem
                columns:
                  no: 0
                  on: 1
                  007: 1-current
                  null: "2"
                  was: { from: null, scd: 3 }
                  1.50: { scd: 2 }
                exclude: [yes, 1e3]
                types: { ItemID: int, price: 'decimal(10,2)' }
                rename: { valid_from: StartDate }
                open_end: null
                unknown_member: true
                """);

        assertThat(mappings.faults()).isEmpty();
        assertThat(mappings.usable())
                .containsExactly(new Mapping(
                        folder.resolve("a.yml"),
                        mappings.usable().get(0).places(),
                        new TableName("Sales", "Order.Item"),
                        false,
                        List.of("ItemID"),
                        List.of("yes", "1e3"),
                        Map.of("ItemID", SqlType.INT, "price", SqlType.of("decimal", 10, 2)),
                        new Mapping.Defaults(List.of(), Map.of()),
                        new DimensionSettings(
                                new TableSettings(
                                        "dim_item",
                                        List.of("ItemID"),
                                        QuerySettings.PLAIN,
                                        List.of(
                                                shown("no", "no", Scd.ORIGINAL),
                                                shown("on", "on", Scd.LATEST),
                                                shown("007", "007", Scd.CURRENT),
                                                shown("null", "null", Scd.VERSIONED),
                                                shown("was", "null", Scd.PREVIOUS),
                                                shown("1.50", "1.50", Scd.VERSIONED)),
                                        null,
                                        Spelling.SNAKE_CASE,
                                        Map.of("valid_from", "start_date")),
                                true,
                                DimensionSettings.UnknownMemberSettings.USUAL,
                                null),
                        null,
                        false));
    }

    @Test
    void takesYamlFilesInNameOrderAndNoOthers() throws IOException {
        Mappings mappings =
                read("b.YAML", "source: b", "a.yml", "source: a", "._a.yml", "[", "a.yml~", "[", "README.md", "[");

        assertThat(mappings.faults()).isEmpty();
        assertThat(mappings.usable())
                .extracting(mapping -> mapping.source().toString())
                .containsExactly("dbo.a", "dbo.b");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            colums: {city: 2}                    | Did you mean columns?
            columns: {city: 4}                   | columns.city: 4 is not a type
            columns: {city: 6}                   | more than once
            columns: {city: }                    | it has no type
            columns: [city, name]                | as in city: 2
            columns: {}                          | leave columns out
            columns: {a: {form: b, scd: 1}}      | Did you mean from?
            columns:\\n  city: 2\\n  city: 1     | line 5, columns.city: it is already set on line 4
            rename: {valid_form: a}              | Did you mean valid_from?
            open_end: 2999-12-31                 | null or 9999-12-31
            unknown_member: -1                   | true or false
            """)
    void aFaultInTheDimensionStillArchives(String text, String says) throws IOException {
        Mappings mappings = read("a.yaml", CUSTOMER + text + "\nexclude: password");

        assertThat(mappings.faults()).singleElement().satisfies(fault -> assertThat(fault)
                .hasMessageContainingAll("a.yaml", says));
        assertThat(mappings.usable()).singleElement().satisfies(mapping -> {
            assertThat(mapping.dimension()).isNull();
            assertThat(mapping.exclude()).containsExactly("password");
        });
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            exlude: [password]                           | Did you mean exclude?
            Exclude: [password]                          | Did you mean exclude?
            exclude: [password                           | line 3
            exclude: password, pin                       | [password, pin]
            exclude: [pin]\\nexclude: [password]         | already set
            columns:\\n  city: 2\\n  exclude: [password] | exclude is indented
            types: {price: decimal(10,2)}                | needs quotes
            types: {id: number}                          | not a SQL Server type
            key: [id, ID]                                | listed twice
            """)
    void aFileThatMayExcludeHoldsBackItsTableAndNoOther(String text, String says) throws IOException {
        Mappings mappings =
                read("a.yaml", CUSTOMER + text, "b.yaml", "source: CUSTOMER", "c.yaml", "source: dbo.customer_note");

        assertThat(mappings.usable()).extracting(Mapping::file).containsExactly(folder.resolve("c.yaml"));
        assertThat(mappings.faults()).hasSize(2);
        assertThat(mappings.faults().get(0)).hasMessageContainingAll("a.yaml", says);
        assertThat(mappings.faults().get(1)).hasMessageContainingAll("b.yaml", "until a.yaml is fixed");
    }

    @Test
    void aFileThatNamesNoTableHoldsBackAllOnlyIfItExcludes() throws IOException {
        assertThat(read("a.yaml", "", "b.yaml", CUSTOMER).usable()).hasSize(1);
        assertThat(read("a.yaml", "sorce: dbo.customer\nexclude: [password]").usable())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "hindsight_runs, Hindsight's own",
        "Archive_X, Hindsight's own",
        "dw.customer, no dot",
        "ääääääääääääääääääääääääääää, too long"
    })
    void refusesADimensionsName(String name, String says) throws IOException {
        assertThat(read("a.yaml", "source: a\ndimension: " + name).faults().get(0))
                .hasMessageContaining(says);
    }

    @Test
    void theLongestNameLeavesRoomForItsView() throws IOException {
        assertThat(read("a.yaml", "source: a\ndimension: " + "d".repeat(55)).faults())
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"DimCustomer", "dim_customer_current"})
    void twoMappingsCannotShareAName(String name) throws IOException {
        Mappings mappings = read("a.yaml", CUSTOMER, "b.yaml", "source: b\ndimension: " + name);

        assertThat(mappings.faults()).hasSize(2).allSatisfy(fault -> assertThat(fault)
                .hasMessageContainingAll("a.yaml", "b.yaml"));
        assertThat(mappings.usable()).extracting(Mapping::dimension).containsExactly(null, null);
    }

    @Test
    void columnsNeedADimension() throws IOException {
        assertThat(read("a.yaml", "source: a\ncolumns: {city: 2}").faults().get(0))
                .hasMessageContaining("Add dimension: NAME");
    }

    @Test
    void aMissingOrEmptyFolderPointsToInit() {
        assertThatThrownBy(() -> readFolder(folder)).hasMessageContainingAll("no mappings", "hindsight init");
        assertThatThrownBy(() -> readFolder(folder.resolve("x"))).hasMessageContaining("does not exist");
    }
}
