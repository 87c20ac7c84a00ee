package dev.hindsight.released;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.auditor.ArchiveRows;
import dev.hindsight.auditor.Auditor;
import dev.hindsight.auditor.Encoding;
import dev.hindsight.auditor.Fault;
import dev.hindsight.auditor.Row;
import dev.hindsight.auditor.SealedTable;
import dev.hindsight.auditor.Tables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A verifier that follows the page notices tampering. Each test edits a copy of a fixture's rows in memory. */
class AuditorTest {
    private static final String CUSTOMERS = "archive_dbo_customer";
    private static final String ENTRIES = "hindsight_erased_rows";
    private static final long ERASED_ROW = 2;
    private static final long ROW_OF_ANOTHER_KEY = 9;

    private static Fixture fixture;
    private static Map<String, List<Row>> released;

    private final Map<String, List<Row>> copy = new HashMap<>();
    private final Tables tables = copy::get;

    @BeforeAll
    static void read(@TempDir Path folder) throws Exception {
        fixture = new DuckDbFixture(folder);
        released = fixture.tables();
    }

    @BeforeEach
    void copyTheRows() {
        released.forEach((name, rows) -> copy.put(name, new ArrayList<>(rows)));
    }

    @ParameterizedTest
    @CsvSource({
        "9, city, Rows 9 to 9 of archive_dbo_customer do not match",
        "9, tier_2, Row 9 has a value in tier_2",
        "2, city, Row 2 was altered after its erasure",
        "31, email, Row 31 holds a value that was erased"
    })
    void anAlteredRow(long row, String column, String fault) {
        set(CUSTOMERS, where("_row", row), column, "forged");
        assertFault(fault);
    }

    @ParameterizedTest
    @CsvSource({"exact__100ns", "zoned__offset"})
    void anAlteredPartOfATime(String column) {
        set("archive_dbo_sample", where("_row", 2), column, 1);
        assertFault("of archive_dbo_sample do not match");
    }

    @Test
    void aMissingRow() {
        copy.get(CUSTOMERS).removeIf(where("_row", 33));
        assertFault("lacks rows that were sealed");
    }

    @Test
    void anAddedRow() {
        copy.get(CUSTOMERS).add(customer(ROW_OF_ANOTHER_KEY).with("_row", 34));
        assertFault("has rows that no seal covers");
    }

    @ParameterizedTest
    @CsvSource({
        "hindsight_ddl, command, in hindsight_ddl does not match",
        "hindsight_gaps, cause, in hindsight_gaps does not match",
        "hindsight_erasures, reason, in hindsight_erasures does not match",
        "hindsight_shapes, columns, in hindsight_shapes does not match",
        "hindsight_tables, source_table, The description of table 1",
        "hindsight_columns, source_name, The description of table 1"
    })
    void anAlteredRecord(String table, String column, String fault) {
        // Even a space that leaves JSON's meaning as it was.
        Row record = tables.rows(table, 1, "table_id").get(0);
        set(table, record::equals, column, record.text(column) + " ");
        assertFault(fault);
    }

    @Test
    void aRecordAlteredTogetherWithItsSeal() {
        Predicate<Row> first = where("table_id", 1).and(where("ddl_number", 1));
        byte[] digest = SealedTable.DDL.digest(set("hindsight_ddl", first, "command", "forged"));
        set("hindsight_seals", where("table_id", 1).and(where("seal_number", 8)), "digest", digest);
        assertFault("Seal 8 of table 1 does not follow");
    }

    @ParameterizedTest
    @CsvSource({"2, The entries of erasure 2 are not those that it sealed", "3, An entry belongs to no erasure"})
    void aForgedErasureEntry(int erasure, String fault) {
        alterUnderCoverOf(erasure, ROW_OF_ANOTHER_KEY, "city", "forged");
        assertFault(fault);
    }

    @Test
    void aSealedErasureThatClaimsARowOfAnotherKey() {
        seal(alterUnderCoverOf(3, ROW_OF_ANOTHER_KEY, "city", "forged"));
        assertFault("Erasure 3 claims row 9, which is of another key");
    }

    @Test
    void aRowOfAnotherKeyMayNoteThatItsNullFollowedAnErasedValue() throws Exception {
        // Column 4 is the email, which this row lacks.
        seal(alterUnderCoverOf(3, ROW_OF_ANOTHER_KEY, "_erased_changes", ",4,"));
        assertThat(Auditor.check(tables).confirms(fixture.head())).isTrue();
    }

    /** The limit that {@code docs/evidence.md} names: an earlier head still holds, and only the new one differs. */
    @Test
    void aSealedErasureOfTheRowsOwnKeyShowsOnlyAsAnErasure() throws Exception {
        seal(alterUnderCoverOf(3, ERASED_ROW, "city", "forged"));
        Auditor auditor = Auditor.check(tables);
        assertThat(auditor.confirms(fixture.head())).isTrue();
        assertThat(auditor.head()).isNotEqualTo(fixture.head());
    }

    @Test
    void aHeadThatTheChainsDoNotGive() throws Exception {
        String head = fixture.head();
        set("hindsight_heads", row -> row.text("head").equals(head), "seal_counts", "[{\"tableId\":1,\"seals\":20}]");
        Auditor auditor = Auditor.check(tables);
        assertThat(List.of(head, "0".repeat(64))).noneMatch(auditor::confirms);
    }

    /** Alters a row, and adds the entry that leads back to its earlier digest. */
    private Row alterUnderCoverOf(int erasure, long row, String column, String value) {
        ArchiveRows archive = new ArchiveRows(tables, 1);
        byte[] original = Encoding.hash(archive.values(customer(row)));
        Row altered = set(CUSTOMERS, where("_row", row), column, value);
        Row entry = new Row(Map.of("table_id", 1, "erasure_number", erasure, "archive_row", row))
                .with("original_digest", original)
                .with("new_digest", Encoding.hash(archive.values(altered)));
        copy.get(ENTRIES).add(entry);
        return entry;
    }

    /** Appends an erasure of customer 1 with this one entry to the chain, as anyone who can write could. */
    private void seal(Row entry) {
        long number = entry.number("erasure_number");
        Row erasure = tables.rows("hindsight_erasures", 1, "erasure_number")
                .get(0)
                .with("erasure_number", number)
                .with("row_count", 1)
                .with("rows_digest", Encoding.sha256(List.of(SealedTable.ERASED_ROWS.digest(entry))));
        copy.get("hindsight_erasures").add(erasure);

        List<Row> seals = tables.rows("hindsight_seals", 1, "seal_number");
        Row last = seals.get(seals.size() - 1);
        int length = seals.size() + 1;
        byte[] digest = SealedTable.ERASURES.digest(erasure);
        byte[] link = Encoding.hash(List.of(last.bytes("chain"), 1, length, "ERASURE", number, number, digest));
        copy.get("hindsight_seals")
                .add(last.with("seal_number", length)
                        .with("kind", "erasure")
                        .with("first_item", number)
                        .with("last_item", number)
                        .with("digest", digest)
                        .with("chain", link));
        set("hindsight_positions", where("table_id", 1), "seal_count", length);
        set("hindsight_positions", where("table_id", 1), "chain", link);
    }

    private Row customer(long row) {
        return copy.get(CUSTOMERS).stream()
                .filter(where("_row", row))
                .findFirst()
                .orElseThrow();
    }

    /** Returns the row as it has become. */
    private Row set(String table, Predicate<Row> which, String column, Object cell) {
        List<Row> rows = copy.get(table);
        Row old = rows.stream().filter(which).findFirst().orElseThrow();
        Row changed = old.with(column, cell);
        rows.set(rows.indexOf(old), changed);
        return changed;
    }

    private static Predicate<Row> where(String column, long number) {
        return row -> row.number(column) == number;
    }

    private void assertFault(String message) {
        assertThatThrownBy(() -> Auditor.check(tables))
                .isInstanceOf(Fault.class)
                .hasMessageContaining(message);
    }
}
