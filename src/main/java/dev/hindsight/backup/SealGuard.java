package dev.hindsight.backup;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.report.Reporter;
import dev.hindsight.verify.Checked;
import dev.hindsight.verify.Finding;
import dev.hindsight.verify.Verification;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Keeps damaged history from taking the place of sound history, in a backup or in a restored warehouse. */
final class SealGuard {
    private SealGuard() {}

    /** A line for each fault in the chains, the sealed records, and the rows beyond those that are known to be sound. */
    static List<String> faults(Archive archive, Function<ArchivedTable, Checked> sound, Reporter reporter) {
        List<String> faults = new ArrayList<>();
        new Verification(archive, reporter, finding -> {
                    if (finding.result() == Finding.Result.FAULT) {
                        faults.add((finding.table() == null ? "" : finding.table() + ": ") + finding.message());
                    }
                })
                .checkSeals(sound);
        return faults;
    }
}
