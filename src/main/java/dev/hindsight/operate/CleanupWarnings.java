package dev.hindsight.operate;

import dev.hindsight.cdc.TableName;
import dev.hindsight.operate.Status.TableStatus;
import dev.hindsight.output.Text;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** What to say when cleanup is close behind. One message covers every table, as they usually share one cause. */
public final class CleanupWarnings {
    private CleanupWarnings() {}

    /** For tables that are short of time now. */
    public static Optional<String> standing(Status status) {
        return status.shortOfTime().stream().findFirst().map(table -> {
            Duration left = status.timeLeft(table).orElseThrow();
            return (left.isNegative()
                            ? "CDC cleanup may have passed the position of " + names(status) + " "
                                    + Text.of(left.negated()) + " ago."
                            : "Only " + Text.of(left) + " is left before CDC cleanup reaches the position of "
                                    + names(status) + ".")
                    + " Retention is " + status.retention() + ". Load newer changes now. If a load does not move the"
                    + " position, check with hindsight doctor that capture is running, or that exports still arrive.";
        });
    }

    /** For tables that were short of time until this load. */
    static Optional<String> nearMiss(Status before, Status after) {
        Set<TableName> inTime =
                after.tables().stream().map(TableStatus::name).collect(Collectors.toCollection(HashSet::new));
        after.shortOfTime().forEach(table -> inTime.remove(table.name()));
        Status saved = new Status(before.at(), before.tables(), before.runs(), before.lastSuccess(), after.retention())
                .keeping(table -> inTime.contains(table.name()));
        return saved.shortOfTime().stream().findFirst().map(table -> {
            Duration left = saved.timeLeft(table).orElseThrow();
            return "This load came "
                    + (left.isNegative() ? Text.of(left.negated()) + " after" : "only " + Text.of(left) + " before")
                    + " CDC cleanup was due to reach the position of " + names(saved) + ". Retention is "
                    + saved.retention() + ". Load more often, or have it raised with sys.sp_cdc_change_job.";
        });
    }

    private static String names(Status status) {
        List<TableStatus> tables = status.shortOfTime();
        return tables.get(0).name()
                + (tables.size() == 1 ? "" : " (and " + Text.count(tables.size() - 1, "more table") + ")");
    }
}
