package dev.hindsight.example;

import static java.time.temporal.ChronoUnit.MICROS;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import dev.hindsight.example.OldWarehouse.Version;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands of the second example's README, and holds the result to what the generator knows to be true. */
class WwiTest {
    private static final Wwi WWI = new Wwi();

    private static List<CSVRecord> customers;
    private static List<CSVRecord> items;
    private static List<CSVRecord> facts;

    @BeforeAll
    static void followTheReadme(@TempDir Path folder) throws Exception {
        FileUtils.copyDirectory(
                Wwi.FOLDER.toFile(), folder.toFile(), file -> !file.getName().contains(".duckdb"));
        new Terminal(folder, "")
                .type(Terminal.blocks(folder.resolve("README.md")).get(0).text());
        customers = export(folder, "Dimension.Customer");
        items = export(folder, "Dimension.Stock Item");
        facts = export(folder, "Fact.Order");
    }

    @Test
    void everyOldCustomerRowKeepsItsKeyValuesAndStart() {
        for (Version old : WWI.oldCustomers) {
            CSVRecord row = find(customers, "Customer Key", old.key());
            assertThat(values(row, OldWarehouse.CUSTOMER_COLUMNS)).isEqualTo(texts(old.values()));
            assertThat(row.get("WWI Customer ID")).isEqualTo(String.valueOf(old.id()));
            assertThat(time(row, "Valid From"))
                    .isEqualTo(LocalDateTime.parse(old.from().replace(' ', 'T')).truncatedTo(MICROS));
        }
    }

    @Test
    void theOldRowsUntidyEndsAreMended() {
        for (int i = 1; i < customers.size(); i++) {
            CSVRecord before = customers.get(i - 1);
            if (before.get("WWI Customer ID").equals(customers.get(i).get("WWI Customer ID"))) {
                assertThat(time(before, "Valid To")).as("%s", before).isEqualTo(time(customers.get(i), "Valid From"));
            }
        }
    }

    @Test
    void fromTheCutoverOnCustomersAreAsInTheSource() {
        assertFollows(customers, "Customer", OldWarehouse.CUSTOMER_COLUMNS, WWI.lastRun, Wwi.Truth::customers);
        // The contact's name that the package missed, and the new name of a customer that pays for itself and another.
        assertThat(customers).hasSize(WWI.oldCustomers.size() + 3);
    }

    @Test
    void stockItemsAreAsInTheSourceSinceCaptureBegan() {
        assertFollows(items, "Stock Item", OldWarehouse.ITEM_COLUMNS, WWI.captureStart, Wwi.Truth::items);
        // The unknown member, four items, a new price and a color's new name. An internal comment opens none.
        assertThat(items).hasSize(7);
    }

    @Test
    void eachLineHasItsAmountsAndTheVersionsOfItsLastEdit() {
        assertThat(facts).hasSameSizeAs(WWI.lines.keySet());
        WWI.lines.forEach((id, line) -> {
            CSVRecord fact = find(facts, "OrderLineID", id);
            assertThat(values(fact, OldWarehouse.LINE_COLUMNS)).isEqualTo(texts(line.values()));
            assertThat(fact.get("deleted_at").isEmpty())
                    .isEqualTo(!fact.get("WWI Order ID").equals("103"));

            CSVRecord customer = find(customers, "Customer Key", fact.get("Customer Key"));
            assertThat(values(customer, OldWarehouse.CUSTOMER_COLUMNS))
                    .as("the customer of line %d", id)
                    .isEqualTo(texts(truthAt(line.edited()).customers().get(line.customer())));
            CSVRecord item = find(items, "Stock Item Key", fact.get("Stock Item Key"));
            // Items were not adopted, so their history starts with the archive.
            LocalDateTime known = line.edited().isAfter(WWI.captureStart) ? line.edited() : WWI.captureStart;
            assertThat(values(item, OldWarehouse.ITEM_COLUMNS))
                    .as("the item of line %d", id)
                    .isEqualTo(texts(truthAt(known).items().get(line.item())));
        });
    }

    private static void assertFollows(
            List<CSVRecord> dimension,
            String name,
            String columns,
            LocalDateTime start,
            Function<Wwi.Truth, Map<Integer, List<Object>>> rows) {
        List<LocalDateTime> moments = new ArrayList<>(List.of(start));
        moments.addAll(WWI.truth.tailMap(start).keySet());
        for (LocalDateTime moment : moments) {
            assertThat(dimension.stream()
                            .filter(row -> !row.get(name + " Key").equals("0"))
                            .filter(row -> !time(row, "Valid From").isAfter(moment)
                                    && time(row, "Valid To").isAfter(moment))
                            .collect(toMap(
                                    row -> Integer.valueOf(row.get("WWI " + name + " ID")),
                                    row -> values(row, columns))))
                    .as("%s at %s", name, moment)
                    .isEqualTo(rows.apply(truthAt(moment)).entrySet().stream()
                            .collect(toMap(Map.Entry::getKey, row -> texts(row.getValue()))));
        }
    }

    private static Wwi.Truth truthAt(LocalDateTime moment) {
        return WWI.truth.floorEntry(moment).getValue();
    }

    private static List<CSVRecord> export(Path folder, String table) throws IOException {
        String csv = new Cli(folder)
                .run("export", table, "--format", "csv")
                .expect(0)
                .out();
        return CSVFormat.DEFAULT
                .builder()
                .setHeader()
                .get()
                .parse(new StringReader(csv))
                .getRecords();
    }

    private static CSVRecord find(List<CSVRecord> table, String column, Object value) {
        List<CSVRecord> found = table.stream()
                .filter(row -> row.get(column).equals(value.toString()))
                .toList();
        assertThat(found).as("%s %s", column, value).hasSize(1);
        return found.get(0);
    }

    private static List<String> values(CSVRecord row, String columns) {
        return OldWarehouse.names(columns).stream().map(row::get).toList();
    }

    private static List<String> texts(List<Object> values) {
        return values.stream().map(value -> Objects.toString(value, "")).toList();
    }

    private static LocalDateTime time(CSVRecord row, String column) {
        return LocalDateTime.parse(row.get(column).replace("Z", ""));
    }
}
