package dev.hindsight.released;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.archive.catalog.ArchiveColumn;
import dev.hindsight.archive.catalog.ErasedKey;
import dev.hindsight.archive.catalog.LoadedExport;
import dev.hindsight.archive.catalog.Position;
import dev.hindsight.archive.catalog.Registration;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.seal.ErasedRow;
import dev.hindsight.archive.seal.Head;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.archive.seal.SealedRecords;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.DimensionSettings;
import dev.hindsight.config.DimensionSettings.UnknownMemberSettings;
import dev.hindsight.config.MappedColumn;
import dev.hindsight.config.Match;
import dev.hindsight.config.QuerySettings;
import dev.hindsight.config.QuerySettings.JoinSettings;
import dev.hindsight.config.Scd;
import dev.hindsight.config.TableSettings;
import dev.hindsight.dimension.Dimension;
import dev.hindsight.dimension.DimensionDefinition;
import dev.hindsight.dimension.LiveProject;
import dev.hindsight.dimension.Numbering;
import dev.hindsight.expression.Expression;
import dev.hindsight.naming.Spelling;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.codec.RecordTable;
import dev.hindsight.warehouse.codec.StoredRow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Today's codecs write what the release wrote. */
class CodecsTest {
    @Test
    void eachSealedOrChainedRecordEncodesToTheValuesThatItWasReadFrom(@TempDir Path folder) throws IOException {
        try (Warehouse warehouse = LiveProject.open(new DuckDbFixture(folder).url())) {
            Stream.concat(
                            SealedRecords.ALL.stream().map(SealedRecords::table),
                            Stream.<RecordTable<?>>of(
                                    Registration.TABLE,
                                    ArchiveColumn.TABLE,
                                    Position.TABLE,
                                    ErasedRow.TABLE,
                                    Seal.TABLE,
                                    Head.TABLE,
                                    LoadedExport.TABLE))
                    .filter(table -> table != ErasedKey.TABLE && table != Adoption.TABLE) // Its format has none.
                    .forEach(table -> assertEncodesAsStored(warehouse, table));
        }
    }

    /** As trees, since the release wrote a dimension's renames in any order. */
    @Test
    void aDimensionEncodesToTheJsonThatItWasReadFrom(@TempDir Path folder) throws IOException {
        try (Warehouse warehouse = LiveProject.open(new DuckDbFixture(folder).url())) {
            assertThat(Dimension.TABLE.storedRows(warehouse)).isNotEmpty().allSatisfy(stored -> {
                StoredRow written = Dimension.TABLE.encode(Dimension.TABLE.decode(stored));
                assertThat(written.<JsonNode>json("settings", json -> json))
                        .isEqualTo(stored.json("settings", json -> json));
                assertThat(written.set("settings", null).values())
                        .isEqualTo(stored.set("settings", null).values());
            });
        }
    }

    @Test
    void theSettingsThatFormat1DidNotHaveSurviveARoundTrip() {
        JoinSettings join = new JoinSettings(
                "home",
                TableName.parse("geo.[Home Address]"),
                Expression.condition("home.customer_id = id AND home.kind = 'Main'"),
                Match.LOOSE,
                Expression.value("home.id"));
        MappedColumn.Formula band = new MappedColumn.Computed(
                Expression.value("CASE WHEN credit >= 5000.50 THEN 'high' END"), SqlType.parse("varchar(4)"));
        DimensionSettings settings = new DimensionSettings(
                new TableSettings(
                        "Dim Customer",
                        List.of("code"),
                        new QuerySettings(List.of(join), Expression.condition("is_deleted = 0"), Match.LOOSE),
                        List.of(
                                new MappedColumn("Town", new MappedColumn.From("home.town"), Scd.VERSIONED, false),
                                new MappedColumn("band", band, Scd.PREVIOUS, false),
                                new MappedColumn("modified", new MappedColumn.From("modified"), null, true)),
                        Scd.LATEST,
                        Spelling.EXACT,
                        Map.of("surrogate_key", "Customer Key")),
                true,
                new UnknownMemberSettings(0, Map.of("Town", "Unknown"), true),
                5_000_000_000L);
        Dimension dimension = new Dimension(
                new DimensionDefinition(settings, true, List.of("a reading")),
                List.of(new Dimension.Mark(1, 40, 2), new Dimension.Mark(3, 6_000_000_000L, 1)),
                List.of(new Column("Customer Key", SqlType.BIGINT)),
                2,
                new Numbering(12, 40, 5_000_000_010L, 3),
                new Dimension.Mark(4, 900, 1));

        StoredRow stored = Dimension.TABLE.encode(dimension);
        Dimension read = Dimension.TABLE.decode(stored);

        assertThat(read).isEqualTo(dimension);
        assertThat(stored.<JsonNode>json("settings", json -> json).fieldNames())
                .toIterable()
                .as("the names that docs/format.md gives")
                .contains(
                        "joins",
                        "where",
                        "match",
                        "otherColumns",
                        "exactNames",
                        "firstKey",
                        "ownUnknownMember",
                        "joinMarks",
                        "keyMap");
    }

    @Test
    void aCodecMustNameEveryColumn() {
        RecordTable<String> heads =
                new RecordTable<>(FixedTables.HEADS, (hex, row) -> row.set("head", hex), row -> row.text("head"));
        assertThatThrownBy(() -> heads.encode("00")).hasMessage("The codec of hindsight_heads leaves out recorded_at");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{}", "[{\"number\":1}]", "[{"})
    void jsonThatNoCodecWroteIsAFaultOfItsTable(String columns) {
        StoredRow row = Shape.TABLE.encode(new Shape(1, 1, null, null, "dbo_item", null, null, null, List.of()));
        assertThatThrownBy(() -> Shape.TABLE.decode(row.set("columns", columns)))
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.status()).isEqualTo(ExitStatus.FAULT_FOUND))
                .hasMessageContaining("hindsight_shapes holds a row that Hindsight did not write");
    }

    private static <R> void assertEncodesAsStored(Warehouse warehouse, RecordTable<R> table) {
        assertThat(table.storedRows(warehouse)).as(table.name()).isNotEmpty().allSatisfy(stored -> assertThat(
                        table.encode(table.decode(stored)).values())
                .isEqualTo(stored.values()));
    }
}
