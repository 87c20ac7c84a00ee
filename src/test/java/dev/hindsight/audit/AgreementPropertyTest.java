package dev.hindsight.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.archive.Archive;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.Editors;
import dev.hindsight.standin.Transaction;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** After random transactions, every way of asking agrees with what the source held at each commit. */
class AgreementPropertyTest extends Audited {
    private static final TableName NAME = TableName.parse(ITEM);
    private static final int KEYS = 4;
    private static final int COMMITS = 14;

    private int serial;

    @ParameterizedTest
    @CsvSource({"1, DUCKDB, true", "2, DUCKDB, false", "3, POSTGRESQL, false"})
    void answersAgreeWithTheSource(int seed, TestEngine engine, boolean commandIds) {
        use(engine);
        Random random = new Random(seed);
        server.createTable(ITEM, "id int primary key, stock int, note text");
        server.commit(tx -> tx.insert(ITEM, 1, 0, "first").insert(ITEM, 2, 0, null));
        List<String> lsns = new ArrayList<>(List.of(server.enable(ITEM)));
        if (!commandIds) {
            server.dropCommandId("dbo_item");
        }
        load();
        List<Map<String, String>> held = new ArrayList<>(List.of(sourceRows()));
        for (int minute = 1; minute <= COMMITS; minute++) {
            String time = time(minute);
            lsns.add(server.commit(
                    tx -> IntStream.rangeClosed(0, random.nextInt(4)).forEach(i -> change(tx.at(time), random))));
            held.add(sourceRows());
        }
        load();

        for (int at = 1; at <= COMMITS; at += 4) {
            assertThat(project.column(
                            "select concat('[', id, ', ', stock, ', ', coalesce(note, 'null'), ']') from states_dbo_item"
                                    + " where _valid_from <= '%1$s:00' and '%1$s:00' < _valid_to".formatted(time(at))))
                    .containsExactlyInAnyOrderElementsOf(held.get(at).values());
        }
        try (Warehouse warehouse = project.openWarehouse()) {
            Audit audit = new Audit(Archive.open(warehouse), Editors.NONE, ZoneOffset.UTC, notice -> {});
            for (int to = 2; to <= COMMITS; to += 2) {
                int from = random.nextInt(to);
                checkPeriod(
                        audit,
                        Moment.parse(lsns.get(from)),
                        Moment.parse(lsns.get(from + 1)),
                        Moment.parse(time(to)),
                        held.get(from),
                        held.get(to));
            }
            Map<String, String> replayed = new HashMap<>();
            for (int key = 1; key <= KEYS; key++) {
                audit.history(NAME, List.of(String.valueOf(key)), Period.ALL, Narrowing.NONE)
                        .forEach(event -> apply(event, replayed));
            }
            assertThat(replayed).isEqualTo(held.get(COMMITS));
        }
    }

    private static void checkPeriod(
            Audit audit, Moment from, Moment next, Moment to, Map<String, String> before, Map<String, String> after) {
        Map<String, String> asOf = new HashMap<>();
        audit.asOf(NAME, to, List.of(), List.of()).forEach(row -> asOf.put(key(row), text(row)));
        assertThat(asOf).as("as of %s", to).isEqualTo(after);

        Map<String, String> patched = new HashMap<>(before);
        audit.diff(NAME, from, to, List.of(), List.of()).forEach(event -> apply(event, patched));
        assertThat(patched).as("diff %s %s", from, to).isEqualTo(after);

        Map<String, String> netted = new HashMap<>(before);
        audit.changes(
                        NAME,
                        new ChangeQuestion(ChangeMode.NET_WITH_MASK, new Period(next, to), Narrowing.NONE, null, null))
                .rows()
                .forEach(change -> {
                    String old = change.operation() == 1
                            ? netted.remove(key(change.row()))
                            : netted.put(key(change.row()), text(change.row()));
                    assertThat(old == null)
                            .as("%s is an insert", text(change.row()))
                            .isEqualTo(change.operation() == 2);
                });
        assertThat(netted).as("net %s %s", next, to).isEqualTo(after);
    }

    /** Each event must start from the row that the last one left. */
    private static void apply(Event event, Map<String, String> rows) {
        assertThat(rows.remove(key(event.row())))
                .as("before %s", text(event.row()))
                .isEqualTo(event.before() == null ? null : text(event.before()));
        if (event.after() != null) {
            rows.put(key(event.after()), text(event.after()));
        }
    }

    private void change(Transaction transaction, Random random) {
        Set<String> present = sourceRows().keySet();
        int id = 1 + random.nextInt(KEYS);
        int other = 1 + random.nextInt(KEYS);
        String note = random.nextInt(4) == 0 ? null : "note " + ++serial;
        if (!present.contains(String.valueOf(id))) {
            transaction.insert(ITEM, id, ++serial, note);
            return;
        }
        switch (random.nextInt(5)) {
            case 0 -> transaction.delete(ITEM, id);
            case 1 ->
                transaction.update(
                        ITEM, id, "stock", ++serial, "id", present.contains(String.valueOf(other)) ? id : other);
            case 2 -> transaction.deferredUpdate(ITEM, id, "stock", ++serial, "note", note);
            case 3 -> transaction.update(ITEM, id, "stock", ++serial, "note", note);
            default -> transaction.update(ITEM, id, "stock", ++serial);
        }
    }

    private Map<String, String> sourceRows() {
        return server.rows(ITEM).stream()
                .collect(Collectors.toMap(row -> String.valueOf(row.get(0)), Object::toString));
    }

    private static String time(int minute) {
        return LocalDateTime.of(2026, 3, 3, 10, minute).toString();
    }

    private static String key(Row row) {
        return String.valueOf(row.values()[0]);
    }

    private static String text(Row row) {
        return Arrays.toString(row.values());
    }
}
