package dev.hindsight.auditor;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Checks one archived table against its seals, as the page's section "The chain" says. */
final class TableChain {
    private static final Map<String, SealedTable> RECORD_KINDS = Map.of(
            "shape",
            SealedTable.SHAPES,
            "ddl",
            SealedTable.DDL,
            "gap",
            SealedTable.GAPS,
            "erasure",
            SealedTable.ERASURES,
            "erased_key",
            SealedTable.ERASED_KEYS,
            "adoption",
            SealedTable.ADOPTIONS);

    private final Tables tables;
    private final Row table;
    private final long id;
    private final List<Row> seals;

    TableChain(Tables tables, Row table) {
        this.tables = tables;
        this.table = table;
        id = table.number("table_id");
        seals = tables.rows("hindsight_seals", id, "seal_number");
    }

    /** Returns the link of each seal, worked out anew. */
    List<byte[]> check() {
        List<byte[]> links = links();
        // These say how rows are read, so they come first.
        checkDescription();
        RECORD_KINDS.forEach(this::checkRecords);
        long rows = checkRows();
        KeyMaps.check(tables, id, sealsOf("keys"));
        List<Row> position = tables.rows("hindsight_positions", id, "table_id");
        Fault.unless(
                position.size() == 1
                        && position.get(0).number("seal_count") == links.size()
                        && position.get(0).number("last_row") == rows
                        && Arrays.equals(position.get(0).bytes("chain"), links.get(links.size() - 1)),
                "The position of table %d is not at the end of its chain",
                id);
        return links;
    }

    private List<byte[]> links() {
        List<byte[]> links = new ArrayList<>();
        byte[] link = new byte[32];
        for (Row seal : seals) {
            String kind = seal.text("kind");
            long number = links.size() + 1;
            Fault.unless(
                    RECORD_KINDS.containsKey(kind)
                            || List.of("table", "rows", "keys").contains(kind),
                    "Seal %d of table %d is of a kind that the page does not have",
                    number,
                    id);
            link = Encoding.hash(List.of(
                    link,
                    id,
                    number,
                    kind.toUpperCase(Locale.ROOT),
                    seal.number("first_item"),
                    seal.number("last_item"),
                    seal.bytes("digest")));
            Fault.unless(
                    seal.number("seal_number") == number && Arrays.equals(link, seal.bytes("chain")),
                    "Seal %d of table %d does not follow from the one before",
                    number,
                    id);
            links.add(link);
        }
        return links;
    }

    private void checkDescription() {
        List<Object> values = new ArrayList<>(table.values(SealedTable.TABLES.columns()));
        SealedTable.COLUMNS
                .records(tables, id)
                .forEach(column -> values.addAll(column.values(SealedTable.COLUMNS.columns())));
        List<Row> descriptions = sealsOf("table");
        Fault.unless(
                !descriptions.isEmpty()
                        && Arrays.equals(
                                Encoding.hash(values),
                                descriptions.get(descriptions.size() - 1).bytes("digest")),
                "The description of table %d does not match its seal",
                id);
    }

    private void checkRecords(String kind, SealedTable stored) {
        List<Row> records = stored.records(tables, id);
        List<Row> sealed = sealsOf(kind);
        Fault.unless(
                records.size() == sealed.size(),
                "%s has %d records of table %d, and the chain %d",
                stored.tableName(),
                records.size(),
                id,
                sealed.size());
        for (int i = 0; i < records.size(); i++) {
            long number = stored.number(records.get(i));
            Fault.unless(
                    number == sealed.get(i).number("first_item")
                            && Arrays.equals(
                                    stored.digest(records.get(i)), sealed.get(i).bytes("digest")),
                    "Record %d of table %d in %s does not match its seal",
                    number,
                    id,
                    stored.tableName());
        }
    }

    /** Returns how many there are. */
    private long checkRows() {
        String name = table.text("archive_table");
        List<Row> rows = tables.rows(name).stream()
                .sorted(Comparator.comparingLong(row -> row.number("_row")))
                .toList();
        Erasures erasures = new Erasures(tables, id, new ArchiveRows(tables, id));
        erasures.checkEntries();
        int covered = 0;
        for (Row block : sealsOf("rows")) {
            int last = (int) block.number("last_item");
            Fault.unless(
                    block.number("first_item") == covered + 1 && covered < last && last <= rows.size(),
                    "%s lacks rows that were sealed",
                    name);
            List<byte[]> digests = rows.subList(covered, last).stream()
                    .map(erasures::originalDigest)
                    .toList();
            Fault.unless(
                    Arrays.equals(Encoding.sha256(digests), block.bytes("digest")),
                    "Rows %d to %d of %s do not match their seal",
                    covered + 1,
                    last,
                    name);
            covered = last;
        }
        Fault.unless(covered == rows.size(), "%s has rows that no seal covers", name);
        return covered;
    }

    private List<Row> sealsOf(String kind) {
        return seals.stream().filter(seal -> seal.text("kind").equals(kind)).toList();
    }
}
