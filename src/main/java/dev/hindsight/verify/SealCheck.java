package dev.hindsight.verify;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.KeyMap;
import dev.hindsight.archive.catalog.Position;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.archive.seal.SealedRecords;
import dev.hindsight.output.Text;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Warehouse;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Walks a table's chain, and compares each seal with what it covers. */
final class SealCheck {
    private static final String NUMBER = "seal_number";
    private static final int SEALS_PER_PAGE = 5000;

    private final Warehouse warehouse;
    private final ArchivedTable table;
    private final KeyMap map;
    private final Findings findings;
    private final Reporter reporter;
    private final RecordDigests digests;
    private final Map<Seal.Kind, AwaitingSeals> records = new EnumMap<>(Seal.Kind.class);
    private byte[] chain = Seal.origin();
    private byte[] latestTableDigest = Seal.origin();
    private long seals;

    /** The records of one kind whose seals the walk has not met yet, with their digests by number. */
    private record AwaitingSeals(String noun, String fixedTable, Map<Long, byte[]> digests) {}

    SealCheck(Archive archive, ArchivedTable table, RecordDigests digests, Findings findings, Reporter reporter) {
        warehouse = archive.warehouse();
        map = new KeyMap(archive, table.id());
        this.table = table;
        this.digests = digests;
        this.findings = findings;
        this.reporter = reporter;
    }

    private void expectSeals(SealedRecords<?> kind) {
        Map<Long, byte[]> byNumber = new TreeMap<>();
        for (RecordDigests.Numbered record : digests.of(kind, table.id())) {
            if (byNumber.put(record.number(), record.digest()) != null) {
                fault(kind.noun() + " " + record.number() + " is in "
                        + kind.table().name() + " twice.");
            }
        }
        records.put(kind.kind(), new AwaitingSeals(kind.noun(), kind.table().name(), byNumber));
    }

    void run(Checked checked) {
        SealedRecords.ALL.forEach(this::expectSeals);
        forEachPage(page -> page.forEach(this::check));
        checkTheEnd();
        // The records say how rows are read, so with a false one every row might seem altered.
        if (!findings.isClean()) {
            findings.skipped(
                    "The rows were not compared with their seals, as the seals or records above are at fault.");
        } else {
            warehouse
                    .alterations(table.layout().definition())
                    .fault()
                    .ifPresentOrElse(this::fault, () -> checkRows(checked.rows()));
        }
        KeyMapCheck keys = new KeyMapCheck(map, checked.keyMapEntries(), findings);
        if (map.exists()) {
            forEachPage(keys::check);
        }
        findings.finish(Text.count(table.position().lastRow(), "row") + ", "
                + Text.count(table.ddl().size(), "DDL statement") + ", "
                + Text.count(table.gaps().size(), "gap") + " and "
                + Text.count(table.erasures().size(), "erasure") + " match their seals." + keys.passed());
    }

    private void checkRows(long checked) {
        RowCheck rows = new RowCheck(warehouse, table, checked, findings, reporter);
        forEachPage(page -> rows.check(
                page.stream().filter(seal -> seal.kind() == Seal.Kind.ROWS).toList()));
        rows.finish();
    }

    /** A table that is polled for years has millions of seals. */
    private void forEachPage(Consumer<List<Seal>> action) {
        List<Seal> page = List.of();
        for (long first = 1; first == 1 || !page.isEmpty(); first += SEALS_PER_PAGE) {
            page =
                    Seal.TABLE
                            .read(warehouse, FixedColumns.within(table.id(), NUMBER, first, first + SEALS_PER_PAGE - 1))
                            .stream()
                            .sorted(Comparator.comparingLong(Seal::number))
                            .toList();
            action.accept(page);
        }
    }

    private void check(Seal seal) {
        Seal expected = Seal.after(
                chain, table.id(), seal.number(), seal.kind(), seal.firstItem(), seal.lastItem(), seal.digest());
        if (seal.number() != seals + 1) {
            fault("Seal " + seal.number() + " follows seal " + seals + " in hindsight_seals: the chain is broken.");
        } else if (!Arrays.equals(expected.chain(), seal.chain())) {
            Finding.Range rows =
                    seal.kind() == Seal.Kind.ROWS ? new Finding.Range(seal.firstItem(), seal.lastItem()) : null;
            findings.fault(
                    rows,
                    "Seal " + seal.number() + (rows == null ? "" : ", of " + rows + ",")
                            + " does not follow from the one before it: the chain was altered.",
                    Findings.RESTORE_A_BACKUP);
        }
        seals = seal.number();
        chain = seal.chain();
        AwaitingSeals kind = records.get(seal.kind());
        if (seal.kind() == Seal.Kind.TABLE) {
            latestTableDigest = seal.digest();
        } else if (kind != null) {
            byte[] digest = kind.digests().remove(seal.firstItem());
            if (!Arrays.equals(digest, seal.digest())) {
                fault(kind.noun() + " " + seal.firstItem() + (digest == null ? " is missing from " : " was altered in ")
                        + kind.fixedTable() + ".");
            }
        }
    }

    private void checkTheEnd() {
        records.values().forEach(kind -> kind.digests()
                .keySet()
                .forEach(number -> fault(kind.noun() + " " + number + " in " + kind.fixedTable()
                        + " has no seal: Hindsight did not write it.")));
        if (!digests.matchesTable(table.id(), latestTableDigest)) {
            fault("The table's name, key or columns were altered in hindsight_tables or hindsight_columns.");
        }
        Position position = table.position();
        if (seals != position.sealCount() || !Arrays.equals(chain, position.chain())) {
            fault("The chain ends at seal " + seals + ", which is not the seal " + position.sealCount()
                    + " that hindsight_positions records.");
        } else if (findings.isClean() && Seal.TABLE.count(warehouse, FixedColumns.ofTable(table.id())) != seals) {
            fault("hindsight_seals holds a seal outside the chain.");
        }
        if (position.shapeId() < 1) {
            fault("The current shape was altered in hindsight_positions.");
        }
    }

    private void fault(String message) {
        findings.fault(message, Findings.RESTORE_A_BACKUP);
    }
}
