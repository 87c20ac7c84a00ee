package dev.hindsight.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.config.LookupSettings.At;
import dev.hindsight.naming.Spelling;
import dev.hindsight.report.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FactMappingTest {
    private static final String START = "source: dbo.sale\nfact: FactSale\n";

    @TempDir
    Path folder;

    private Mappings read(String defaults, String fact) throws IOException {
        Files.createDirectories(folder.resolve("mappings"));
        Files.writeString(folder.resolve("hindsight.yaml"), "defaults: {" + defaults + "}\n");
        Files.writeString(folder.resolve("mappings/a.yaml"), "source: dbo.customer\ndimension: DimCustomer\n");
        Files.writeString(folder.resolve("mappings/b.yaml"), START + fact);
        return Config.read(folder.resolve("hindsight.yaml"), Map.of()).mappings();
    }

    @Test
    void takesTheDefaultsThatBearOnAFact() throws IOException {
        Mappings mappings = read(
                "deletes: keep, unknown_member: true, other_columns: 1, columns: { stamp: skip, name: 1 },"
                        + " rename: { valid_from: since, changed_at: Touched }",
                """
                key: { Sale Number: ID }
                initial_at: sold_on
                lookups:
                  buyer: { dimension: DimCustomer, key: customer_id, missing: infer }
                  payer: { dimension: DIM_CUSTOMER, key: [payer_id], at: paid_at, time_zone: UTC, match: exact }
                """);

        assertThat(mappings.faults()).isEmpty();
        assertThat(mappings.usable().get(0).takesInferred()).isTrue();
        assertThat(mappings.usable().get(1).fact())
                .isEqualTo(new FactSettings(
                        new TableSettings(
                                "fact_sale",
                                List.of("ID"),
                                QuerySettings.PLAIN,
                                List.of(new MappedColumn("stamp", new MappedColumn.From("stamp"), null, true)),
                                Scd.LATEST,
                                Spelling.SNAKE_CASE,
                                Map.of("changed_at", "touched", "key.id", "sale_number")),
                        true,
                        List.of(
                                new LookupSettings(
                                        "buyer",
                                        "dim_customer",
                                        List.of("customer_id"),
                                        At.COMMIT,
                                        "sold_on",
                                        null,
                                        Match.LOOSE,
                                        true),
                                new LookupSettings(
                                        "payer",
                                        "dim_customer",
                                        List.of("payer_id"),
                                        At.TIME,
                                        "paid_at",
                                        ZoneId.of("UTC"),
                                        Match.EXACT,
                                        false))));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            columns: [amount]                                                      | deletes: say what becomes of a row
            deletes: soft                                                          | line 3, deletes: say what
            deletes: keep;dimension: d                                             | line 4, dimension: a mapping has a dimension or a fact
            deletes: keep;unknown_member: true                                     | it is for a dimension
            deletes: keep;columns: { amount: 2 }                                   | columns.amount: a fact keeps no history
            deletes: keep;initial_at: sold_on                                      | there is none
            deletes: keep;lookups: [who]                                           | give each lookup a line
            deletes: keep;lookups: { who: { dimension: dim_customer } }            | lookups.who.key: name the column
            deletes: keep;lookups: { who: { key: id } }                            | lookups.who.dimension: it is missing
            deletes: keep;lookups: { who: { dimension: d, key: id, missing: add } }    | write infer or unknown
            deletes: keep;lookups: { who: { dimension: d, key: id, time_zone: UTC } }  | zone of a column in at
            deletes: keep;lookups: { who: { dimension: d, key: id, at: current, initial_at: day } } | only with at: commit
            deletes: keep;lookup: { who: { dimension: d, key: id } }               | Did you mean lookups?
            """)
    void aFaultInAFactIsNamedAndItsTableIsStillArchived(String lines, String message) throws IOException {
        Mappings mappings = read("", lines.replace(';', '\n'));

        assertThat(mappings.faults())
                .singleElement()
                .extracting(Failure::getMessage)
                .asString()
                .contains(message);
        assertThat(mappings.usable().get(1).derived()).isEmpty();
    }
}
