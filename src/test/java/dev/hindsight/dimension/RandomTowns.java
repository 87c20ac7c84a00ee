package dev.hindsight.dimension;

import static dev.hindsight.dimension.ModelDimension.folded;

import dev.hindsight.standin.StandIn;
import dev.hindsight.standin.Transaction;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Six tables that refer to each other, and random changes to them. */
record RandomTowns(StandIn server, Random random, LocalDateTime start) {
    static final List<@Nullable String> TEXTS = Arrays.asList(null, "a", "A", "a ", "b", "it's");
    static final List<@Nullable String> NUMBERS = Arrays.asList(null, "1", "2", "3");
    static final List<@Nullable String> CODES = Arrays.asList(null, "k", "K", "k ", "l", "L", "m", "n", "o");

    /** Customer 6 never comes. */
    static final List<@Nullable String> CUSTOMERS = Arrays.asList(null, "1", "2", "3", "4", "5", "6");

    /** Times and days are counted from the start. */
    private static final List<@Nullable String> HALF_HOURS =
            Arrays.asList(null, "-20000", "3", "4", "6", "7", "8", "9", "10", "11", "12", "13");

    private static final List<@Nullable String> DAYS = Arrays.asList(null, "-400", "0", "0", "0", "1");

    /** Each table's columns, the key first, with their types and the values that they take. */
    private static final Map<String, Map<String, List<@Nullable String>>> TABLES = Map.of(
            "dbo.country",
            columns("code varchar(5) primary key", List.of("NO", "PE"), "name nvarchar(10)", TEXTS),
            "dbo.city",
            columns(
                    "id int primary key", List.of("1", "2", "3"),
                    "name nvarchar(10)", TEXTS,
                    "country_code varchar(5)", Arrays.asList(null, "NO", "no ", "PE", "XX"),
                    "note nvarchar(max)", TEXTS,
                    "unread int", NUMBERS),
            "dbo.address",
            columns(
                    "id int primary key", List.of("1", "2", "3", "4"),
                    "customer_id int", Arrays.asList(null, "1", "1", "2"),
                    "tag varchar(5)", CODES,
                    "kind varchar(5)", List.of("main", "main", "MAIN"),
                    "street nvarchar(10)", TEXTS),
            "dbo.customer",
            columns(
                    "id int primary key", List.of("1", "2", "3", "4", "5"),
                    "code varchar(5)", CODES,
                    "city_id int", NUMBERS,
                    "boss_id int", NUMBERS,
                    "credit int", NUMBERS,
                    "is_deleted int", List.of("0", "0", "0", "1"),
                    "unread int", NUMBERS),
            "dbo.orders",
            columns(
                    "id int primary key", upTo(8),
                    "customer_id int", CUSTOMERS,
                    "code varchar(5)", CODES,
                    "placed_at datetime", HALF_HOURS,
                    "due_on date", DAYS,
                    "status int", NUMBERS,
                    "unread int", NUMBERS),
            "dbo.line",
            columns(
                    "id int primary key", upTo(14),
                    "order_id int", upTo(8),
                    "tag varchar(5)", CODES,
                    "quantity int", NUMBERS,
                    "price int", NUMBERS));

    static final List<String> NAMES = TABLES.keySet().stream().sorted().toList();

    private static final List<String> BUSY = List.of("dbo.line", "dbo.orders");

    private static List<String> upTo(int last) {
        return IntStream.rangeClosed(1, last).mapToObj(String::valueOf).toList();
    }

    @SuppressWarnings("unchecked")
    private static Map<String, List<@Nullable String>> columns(Object... declarationsAndValues) {
        Map<String, List<@Nullable String>> columns = new LinkedHashMap<>();
        for (int i = 0; i < declarationsAndValues.length; i += 2) {
            columns.put((String) declarationsAndValues[i], (List<@Nullable String>) declarationsAndValues[i + 1]);
        }
        return columns;
    }

    /** Makes the tables, fills them with so many changes, and only then has them captured. */
    void create(int earlierChanges) {
        NAMES.forEach(table ->
                server.createTable(table, String.join(", ", TABLES.get(table).keySet())));
        if (earlierChanges > 0) {
            server.commit(tx -> change(tx, earlierChanges));
        }
        NAMES.forEach(server::enable);
    }

    void change(Transaction tx, int statements) {
        IntStream.range(0, statements).forEach(unused -> change(tx, pick(random.nextInt(4) == 0 ? BUSY : NAMES)));
        // A code is unique among the customers that are not deleted, once the transaction ends.
        List<@Nullable String> taken = new ArrayList<>();
        for (Map<String, @Nullable String> row : rows("dbo.customer")) {
            String code = row.get("code") == null ? null : folded(row.get("code"));
            if (row.get("is_deleted").equals("0") && taken.contains(code)) {
                tx.update("dbo.customer", row.get("id"), "is_deleted", "1");
            } else if (row.get("is_deleted").equals("0")) {
                taken.add(code);
            }
        }
        // A tag is unique only as it is spelled, so that two spellings can be live at once.
        List<@Nullable String> free = new ArrayList<>(CODES);
        rows("dbo.address").stream()
                .filter(row -> !free.remove(row.get("tag")))
                .toList()
                .forEach(row -> tx.update("dbo.address", row.get("id"), "tag", free.remove(0)));
    }

    private void change(Transaction tx, String table) {
        List<String> names = names(table);
        List<List<@Nullable String>> values = List.copyOf(TABLES.get(table).values());
        List<String> present =
                rows(table).stream().map(row -> row.get(names.get(0))).toList();
        String key = pick(values.get(0));
        int column = random.nextInt(names.size());
        String value = pick(names.get(column), values.get(column));
        if (!present.contains(key)) {
            Object[] row = IntStream.range(0, names.size())
                    .mapToObj(i -> pick(names.get(i), values.get(i)))
                    .toArray();
            row[0] = key;
            tx.insert(table, row);
        } else if (column == 0 && present.contains(value)) {
            tx.delete(table, key);
        } else if (random.nextInt(6) == 0) {
            tx.deferredUpdate(table, key, names.get(column), value);
        } else {
            tx.update(table, key, names.get(column), value);
        }
    }

    Map<String, List<Map<String, @Nullable String>>> tables() {
        return NAMES.stream().collect(Collectors.toMap(table -> table, this::rows));
    }

    private List<Map<String, @Nullable String>> rows(String table) {
        List<String> names = names(table);
        return server.rows(table).stream()
                .map(values -> {
                    Map<String, @Nullable String> row = new HashMap<>();
                    IntStream.range(0, names.size())
                            .forEach(i -> row.put(names.get(i), Objects.toString(values.get(i), null)));
                    return row;
                })
                .toList();
    }

    private static List<String> names(String table) {
        return TABLES.get(table).keySet().stream()
                .map(declaration -> declaration.split(" ")[0])
                .toList();
    }

    private @Nullable String pick(String column, List<@Nullable String> values) {
        String value = pick(values);
        return switch (value == null ? "" : column) {
            case "placed_at" -> start.plusMinutes(30 * Long.parseLong(value)) + ":00";
            case "due_on" -> start.toLocalDate().plusDays(Long.parseLong(value)).toString();
            default -> value;
        };
    }

    private <T extends @Nullable Object> T pick(List<T> values) {
        return pick(random, values);
    }

    static <T extends @Nullable Object> T pick(Random random, List<T> values) {
        return values.get(random.nextInt(values.size()));
    }
}
