package dev.hindsight.dimension;

import static dev.hindsight.dimension.ModelDimension.folded;

import dev.hindsight.standin.StandIn;
import dev.hindsight.standin.Transaction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Four tables that refer to each other, random changes to them, and the mappings' queries as plain loops over their rows. */
record RandomTowns(StandIn server, Random random) {
    static final String JOINED =
            """
            source: dbo.customer
            dimension: joined
            join:
              city:    { table: dbo.city, on: city.id = city_id }
              country: { table: dbo.country, on: country.code = city.country_code }
              boss:    { table: dbo.customer, on: boss.id = boss_id }
              home:    { table: dbo.address, on: "home.customer_id = id AND home.kind = 'main'", prefer: id }
            where: is_deleted = 0 AND (country.name IS NULL OR country.name <> 'a')
            """;

    /** Deleted customers may share a code. */
    static final String FILTERED =
            "source: dbo.customer\ndimension: filtered\nkey: [code]\nmatch: loose\nwhere: is_deleted = 0\n";

    /** What a column can show, by the name that the model's rows have it under. */
    static final Map<String, String> FORMULAS = new LinkedHashMap<>();

    static {
        FORMULAS.put("credit", "from: credit");
        FORMULAS.put("band", "sql: \"CASE WHEN credit >= 2 THEN 'high' ELSE 'low' END\", type: varchar(4)");
        FORMULAS.put("city", "from: city.name");
        FORMULAS.put("note", "from: city.note");
        FORMULAS.put("country", "from: country.name");
        FORMULAS.put("boss", "from: boss.credit");
        FORMULAS.put("street", "from: home.street");
        FORMULAS.put("label", "sql: \"CONCAT(city.name, '/', credit)\", type: nvarchar(20)");
    }

    private static final List<@Nullable String> TEXTS = Arrays.asList(null, "a", "A", "a ", "b", "it's");
    private static final List<@Nullable String> NUMBERS = Arrays.asList(null, "1", "2", "3");
    private static final List<@Nullable String> CODES = Arrays.asList(null, "k", "K", "k ", "l", "L", "m", "n", "o");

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
                    "unread int", NUMBERS));

    static final List<String> NAMES = TABLES.keySet().stream().sorted().toList();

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
        IntStream.range(0, statements).forEach(unused -> change(tx, pick(NAMES)));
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
    }

    private void change(Transaction tx, String table) {
        List<String> names = names(table);
        List<List<@Nullable String>> values = List.copyOf(TABLES.get(table).values());
        List<String> present =
                rows(table).stream().map(row -> row.get(names.get(0))).toList();
        String key = pick(values.get(0));
        int column = random.nextInt(names.size());
        String value = pick(values.get(column));
        if (!present.contains(key)) {
            Object[] row = values.stream().map(this::pick).toArray();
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

    List<Map<String, @Nullable String>> joined() {
        List<Map<String, @Nullable String>> result = new ArrayList<>();
        for (Map<String, @Nullable String> row : filtered()) {
            Map<String, @Nullable String> city = match("dbo.city", "id", row.get("city_id"));
            Map<String, @Nullable String> country = match("dbo.country", "code", city.get("country_code"));
            row.put("city", city.get("name"));
            row.put("note", city.get("note"));
            row.put("country", country.get("name"));
            row.put("boss", match("dbo.customer", "id", row.get("boss_id")).get("credit"));
            row.put(
                    "street",
                    rows("dbo.address").stream()
                            .filter(home -> row.get("id").equals(home.get("customer_id")))
                            .filter(home -> home.get("kind").equals("main"))
                            .max(Comparator.comparing(home -> home.get("id")))
                            .map(home -> home.get("street"))
                            .orElse(null));
            row.put("label", Objects.toString(city.get("name"), "") + "/" + Objects.toString(row.get("credit"), ""));
            if (!"a".equals(country.get("name"))) {
                result.add(row);
            }
        }
        return result;
    }

    List<Map<String, @Nullable String>> filtered() {
        List<Map<String, @Nullable String>> result = rows("dbo.customer").stream()
                .filter(row -> row.get("is_deleted").equals("0"))
                .collect(Collectors.toList());
        result.forEach(row -> row.put(
                "band", row.get("credit") != null && Integer.parseInt(row.get("credit")) >= 2 ? "high" : "low"));
        return result;
    }

    private Map<String, @Nullable String> match(String table, String column, @Nullable String value) {
        return rows(table).stream()
                .filter(row -> value != null && folded(value).equals(folded(row.get(column))))
                .findFirst()
                .orElseGet(HashMap::new);
    }

    List<Map<String, @Nullable String>> rows(String table) {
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

    private <T extends @Nullable Object> T pick(List<T> values) {
        return values.get(random.nextInt(values.size()));
    }
}
