package dev.hindsight.benchmark;

import dev.hindsight.benchmark.Workload.Change;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Generated changes to a shop, five to a transaction and each to another record. The first ones insert the regions, their 20
 * cities each, and those cities' 25 customers each. Of the later ones a third change any customer, and nearly all others place a
 * sale, or deliver or cancel a recent one. Every 1,000th renames a city, and every 10,000th a region instead.
 */
final class StarWorkload {
    static final Map<String, List<String>> TABLES = Map.of(
            "region",
            List.of("id int", "name nvarchar(40)"),
            "city",
            List.of("id int", "region_id int", "name nvarchar(40)"),
            "customer",
            List.of(
                    "id int",
                    "city_id int",
                    "segment varchar(20)",
                    "credit_limit decimal(12,2)",
                    "name nvarchar(60)",
                    "email varchar(80)",
                    "balance decimal(14,2)"),
            "sale",
            List.of("id int", "customer_id int", "quantity int", "price decimal(12,2)", "delivered_at datetime2(3)"));

    static final String CUSTOMERS =
            """
            source: dbo.customer
            dimension: dim_customer
            unknown_member: true
            join:
              city: { table: dbo.city, on: city.id = city_id }
              region: { table: dbo.region, on: region.id = city.region_id }
            columns:
              segment: 2
              credit_limit: 2
              city: { from: city.name, scd: 2 }
              region: { from: region.name, scd: 2 }
              name: 1
              email: 1
            """;

    static final String SALES =
            """
            source: dbo.sale
            fact: fact_sale
            deletes: remove
            columns:
              quantity:
              amount: { sql: quantity * price, type: 'decimal(18,2)' }
            lookups:
              customer_key: { dimension: dim_customer, key: [customer_id] }
              ship_to_key: { dimension: dim_customer, key: [customer_id], at: delivered_at }
            """;

    private static final int CHANGES_PER_REGION = 6250;
    private static final int CITIES_PER_REGION = 20;
    private static final int CUSTOMERS_PER_CITY = 25;
    private static final int RECENT_SALES = 30_000;
    private static final List<String> SEGMENTS = List.of("retail", "wholesale", "government", "education", "partner");

    private final SplittableRandom random;

    /** A row is a function of its key and of how often each kind of change has touched it. */
    private final int[] regionRenames;

    private final int[] cityRenames;
    private final int[] moves;
    private final int[] reviews;
    private final int[] edits;
    private final BitSet deletedCustomers = new BitSet();
    private final BitSet closedSales = new BitSet();
    private final Set<String> inTransaction = new HashSet<>();
    private int sales;
    private int changes;
    private long commits;

    private record Drawn(String table, Change change) {}

    /** @param size the number of changes that the shop's size is made for */
    StarWorkload(long seed, int size) {
        random = new SplittableRandom(seed);
        regionRenames = new int[Math.max(1, size / CHANGES_PER_REGION)];
        cityRenames = new int[regionRenames.length * CITIES_PER_REGION];
        moves = new int[cityRenames.length * CUSTOMERS_PER_CITY];
        reviews = new int[moves.length];
        edits = new int[moves.length];
    }

    /** The changes of each table. */
    Map<String, List<Change>> nextTransaction() {
        commits++;
        inTransaction.clear();
        Map<String, List<Change>> transaction = new HashMap<>();
        while (inTransaction.size() < Workload.PER_TRANSACTION) {
            Drawn drawn = draw();
            if (drawn != null) {
                changes++;
                transaction
                        .computeIfAbsent(drawn.table(), table -> new ArrayList<>())
                        .add(drawn.change());
            }
        }
        return transaction;
    }

    /** Null if the record that was drawn cannot change now. */
    private @Nullable Drawn draw() {
        int city = changes - regionRenames.length;
        int customer = city - cityRenames.length;
        if (city < 0) {
            return insert("region", changes, region(changes));
        }
        if (customer < 0) {
            return insert("city", city, city(city));
        }
        if (customer < moves.length) {
            return insert("customer", customer, customer(customer));
        }
        if (changes % 1000 == 0) {
            return changes % 10_000 == 0 ? renameRegion() : renameCity();
        }
        int dice = random.nextInt(100);
        if (dice < 33) {
            return changeCustomer();
        }
        return dice < 70 || sales == 0 ? insert("sale", sales, sale(sales++, "NULL")) : closeSale();
    }

    private boolean take(String table, int key) {
        return inTransaction.add(table + key);
    }

    private Drawn insert(String table, int key, List<String> row) {
        take(table, key);
        return new Drawn(table, new Change(null, row));
    }

    private @Nullable Drawn renameRegion() {
        int key = random.nextInt(regionRenames.length);
        if (!take("region", key)) {
            return null;
        }
        List<String> before = region(key);
        regionRenames[key]++;
        return new Drawn("region", new Change(before, region(key)));
    }

    private @Nullable Drawn renameCity() {
        int key = random.nextInt(cityRenames.length);
        if (!take("city", key)) {
            return null;
        }
        List<String> before = city(key);
        cityRenames[key]++;
        return new Drawn("city", new Change(before, city(key)));
    }

    private @Nullable Drawn changeCustomer() {
        int key = random.nextInt(moves.length);
        if (!take("customer", key)) {
            return null;
        }
        List<String> before = deletedCustomers.get(key) ? null : customer(key);
        int dice = random.nextInt(100);
        deletedCustomers.set(key, before != null && dice < 2);
        if (dice < 20) {
            moves[key]++;
        } else if (dice < 53) {
            reviews[key]++;
        }
        edits[key]++;
        return new Drawn("customer", new Change(before, deletedCustomers.get(key) ? null : customer(key)));
    }

    private @Nullable Drawn closeSale() {
        int key = sales - 1 - random.nextInt(Math.min(sales, RECENT_SALES));
        if (closedSales.get(key) || !take("sale", key)) {
            return null;
        }
        closedSales.set(key);
        String now = ExportFiles.time(ExportFiles.commitTime(commits));
        return new Drawn("sale", new Change(sale(key, "NULL"), random.nextInt(100) < 5 ? null : sale(key, now)));
    }

    private List<String> region(int key) {
        return List.of("" + key, "Region " + key + "." + regionRenames[key]);
    }

    private List<String> city(int key) {
        return List.of("" + key, "" + key / CITIES_PER_REGION, "City " + key + "." + cityRenames[key]);
    }

    private List<String> customer(int key) {
        SplittableRandom review = new SplittableRandom(key * 1009L + reviews[key]);
        return List.of(
                "" + key,
                "" + new SplittableRandom(-key * 1013L - moves[key]).nextInt(cityRenames.length),
                SEGMENTS.get(review.nextInt(SEGMENTS.size())),
                BigDecimal.valueOf(review.nextInt(1000) * 5000L, 2).toString(),
                "Customer Number " + key,
                "customer" + key + "." + edits[key] / 3 + "@example.com",
                BigDecimal.valueOf(key * 31L % 100_000 + edits[key] * 1234L, 2).toString());
    }

    private List<String> sale(int key, String deliveredAt) {
        SplittableRandom own = new SplittableRandom(key);
        return List.of(
                "" + key,
                "" + own.nextInt(moves.length),
                "" + own.nextInt(1, 10),
                BigDecimal.valueOf(own.nextInt(100, 50_000), 2).toString(),
                deliveredAt);
    }
}
