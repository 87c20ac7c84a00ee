package dev.hindsight.verify;

import dev.hindsight.archive.KeyMap;
import dev.hindsight.archive.Tallies;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.output.Text;
import dev.hindsight.warehouse.Warehouse;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Compares a table's key map with its seals, which come a page at a time. */
final class KeyMapCheck {
    private final KeyMap map;
    private final long checked;
    private final Findings findings;
    private final boolean readable;
    private long entries;

    /** @param checked how many entries need not be read, or be there */
    KeyMapCheck(KeyMap map, long checked, Findings findings) {
        this.map = map;
        this.checked = checked;
        this.findings = findings;
        Warehouse warehouse = map.archive().warehouse();
        (checked == 0
                        ? map.damage(Tallies.counting(warehouse))
                        : warehouse.alterations(map.definition()).fault())
                .ifPresent(damage -> findings.fault(damage, Findings.RESTORE_A_BACKUP));
        readable =
                map.exists() && warehouse.alterations(map.definition()).fault().isEmpty();
    }

    void check(List<Seal> page) {
        List<Seal> seals = page.stream()
                .filter(seal -> seal.kind() == Seal.Kind.KEYS && seal.lastItem() > checked)
                .toList();
        if (seals.isEmpty() || !readable) {
            return;
        }
        entries = seals.get(seals.size() - 1).lastItem();
        Map<Long, byte[]> digests = map.digests(seals.get(0).firstItem(), entries);
        for (Seal seal : seals) {
            if (!Arrays.equals(digests.get(seal.firstItem()), seal.digest())) {
                findings.fault(
                        "The key map " + map.definition().name() + " was altered among its entries " + seal.firstItem()
                                + " to " + seal.lastItem() + ".",
                        Findings.RESTORE_A_BACKUP);
            }
        }
    }

    /** A sentence to follow that on the table's other seals; empty if it has no key map. */
    String passed() {
        return entries == 0 ? "" : " So does its key map, of " + Text.count(entries, "row") + ".";
    }
}
