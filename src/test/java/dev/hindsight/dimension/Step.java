package dev.hindsight.dimension;

import static dev.hindsight.dimension.ModelDimension.folded;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The {@link RandomTowns} after a commit or a repair, with the mappings' queries as plain loops over their rows.
 *
 * @param number its place in the log; 0 is the time before the archive, which has no LSN
 */
record Step(
        int number,
        @Nullable String lsn,
        Instant time,
        boolean repair,
        Map<String, List<Map<String, @Nullable String>>> tables) {

    /** Copies, which a query may add its columns to. */
    List<Map<String, @Nullable String>> rows(String table) {
        return tables.get(table).stream()
                .<Map<String, @Nullable String>>map(HashMap::new)
                .toList();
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
                .toList();
        result.forEach(row -> row.put(
                "band", row.get("credit") != null && Integer.parseInt(row.get("credit")) >= 2 ? "high" : "low"));
        return result;
    }

    List<Map<String, @Nullable String>> sales() {
        List<Map<String, @Nullable String>> result = new ArrayList<>();
        for (Map<String, @Nullable String> row : rows("dbo.line")) {
            match("dbo.orders", "id", row.get("order_id")).forEach((name, value) -> row.put("o." + name, value));
            String quantity = row.get("quantity");
            String price = row.get("price");
            row.put(
                    "amount",
                    quantity == null || price == null
                            ? null
                            : String.valueOf(Integer.parseInt(quantity) * Integer.parseInt(price)));
            if (!"3".equals(row.get("o.status"))) {
                result.add(row);
            }
        }
        return result;
    }

    private Map<String, @Nullable String> match(String table, String column, @Nullable String value) {
        return rows(table).stream()
                .filter(row -> value != null && folded(value).equals(folded(row.get(column))))
                .findFirst()
                .orElseGet(HashMap::new);
    }
}
