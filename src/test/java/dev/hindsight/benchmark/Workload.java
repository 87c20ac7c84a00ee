package dev.hindsight.benchmark;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Generated changes to a customer table, five to a transaction and each to another key. The first ones insert the keys. */
final class Workload {
    static final int PER_TRANSACTION = 5;
    static final List<String> COLUMNS = List.of(
            "id int",
            "city nvarchar(40)",
            "segment varchar(20)",
            "credit_limit decimal(12,2)",
            "tier int",
            "name nvarchar(60)",
            "email varchar(80)",
            "phone varchar(20)",
            "balance decimal(14,2)",
            "active bit",
            "birth_date date",
            "updated_at datetime2(3)");
    static final List<String> NAMES =
            COLUMNS.stream().map(column -> column.split(" ")[0]).toList();
    /** The columns after the key and before this place are of type 2, and the rest 1-current. */
    static final int FIRST_CURRENT = 5;

    private static final int DELETES_IN_100 = 2;
    private static final List<String> SEGMENTS = List.of("retail", "wholesale", "government", "education", "partner");
    private static final LocalDateTime START = LocalDateTime.of(2026, 3, 2, 8, 0);

    private final SplittableRandom random;
    /** A row is a function of its key and of how often each kind of change has touched it. */
    private final short[] moves;

    private final short[] edits;
    private final BitSet exists;
    private final int deletesIn100;
    private int inserted;

    /** Null for a row that does not exist. */
    record Change(@Nullable List<String> before, @Nullable List<String> after) {}

    Workload(long seed, int keys) {
        this(seed, keys, DELETES_IN_100);
    }

    Workload(long seed, int keys, int deletesIn100) {
        this.deletesIn100 = deletesIn100;
        random = new SplittableRandom(seed);
        moves = new short[keys];
        edits = new short[keys];
        exists = new BitSet(keys);
    }

    static String mapping() {
        return mapping("customer");
    }

    static String mapping(String table) {
        return "source: dbo." + table + "\ndimension: dim_" + table + "\ncolumns:\n"
                + IntStream.range(1, NAMES.size())
                        .mapToObj(i -> "  " + NAMES.get(i) + (i < FIRST_CURRENT ? ": 2\n" : ": 1-current\n"))
                        .collect(Collectors.joining());
    }

    List<Change> nextTransaction() {
        Set<Integer> keys = new LinkedHashSet<>();
        while (keys.size() < PER_TRANSACTION) {
            keys.add(inserted < moves.length ? inserted++ : random.nextInt(moves.length));
        }
        return keys.stream().map(this::change).toList();
    }

    private Change change(int key) {
        List<String> before = exists.get(key) ? row(key) : null;
        int dice = random.nextInt(100);
        exists.set(key, before == null || dice >= deletesIn100);
        if (dice < 53) {
            moves[key]++;
        }
        edits[key]++;
        return new Change(before, exists.get(key) ? row(key) : null);
    }

    List<String> row(int key) {
        long slow = new SplittableRandom(key * 1009L + moves[key]).nextLong(Long.MAX_VALUE);
        long fast = new SplittableRandom(-key * 1013L - edits[key]).nextLong(Long.MAX_VALUE);
        return List.of(
                String.valueOf(key + 1),
                "City " + (key * 31L + moves[key]) % 5000,
                SEGMENTS.get((int) (slow % SEGMENTS.size())),
                BigDecimal.valueOf(slow % 1000 * 5000, 2).toString(),
                String.valueOf(slow % 7),
                "Customer Number " + key,
                "customer" + key + "." + edits[key] / 3 + "@example.com",
                "+47 " + (40_000_000 + key * 7L % 9_999_999),
                BigDecimal.valueOf(fast % 100_000_000, 2).toString(),
                fast % 20 == 0 ? "0" : "1",
                LocalDate.ofEpochDay(key % 12_000).toString(),
                ExportFiles.time(START.plusNanos(fast % 86_400_000L * 1_000_000)));
    }

    /** Both ids are included. */
    static Iterable<Change> inserts(int firstId, int lastId, IntFunction<List<String>> row) {
        return () -> IntStream.rangeClosed(firstId, lastId)
                .mapToObj(id -> new Change(null, row.apply(id)))
                .iterator();
    }
}
