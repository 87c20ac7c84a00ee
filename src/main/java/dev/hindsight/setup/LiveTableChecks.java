package dev.hindsight.setup;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.CaptureStatements;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.TableName;
import dev.hindsight.load.CaptureAdvice;
import dev.hindsight.load.MappedTable;
import dev.hindsight.operate.Status;
import dev.hindsight.report.Suggestions;
import dev.hindsight.setup.Finding.Check;
import dev.hindsight.source.Feed;
import dev.hindsight.source.sqlserver.ServerSurvey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether a mapped table is captured on the server, and the login may read it. */
record LiveTableChecks(ServerSurvey survey, DbaScript script) {
    /** {@code feed} is null while CDC is off, and {@code status} before the first load. */
    List<Finding> of(MappedTable table, boolean isJoined, @Nullable Feed feed, @Nullable Status status) {
        List<CaptureInstance> instances = feed == null ? List.of() : feed.instancesOf(table.name());
        List<Finding> findings = new ArrayList<>();
        if (feed == null || instances.isEmpty()) {
            findings.add(withoutInstance(table.name(), feed));
        } else {
            String names = instances.stream().map(CaptureInstance::name).collect(Collectors.joining(" and "));
            findings.add(
                    instances.stream().anyMatch(instance -> instance.startLsn() != null)
                            ? Check.TABLE.ok("It is captured as " + names + ".")
                            : Check.TABLE.fault("Capture has not started for " + names
                                    + ". That can take five minutes after it is enabled."));
            KnownColumns known = new KnownColumns(feed, instances);
            findings.addAll(new TableChecks(table, isJoined, known, status)
                    .keysAndColumns(script::grantChanges, missing -> rebuild(known.newest(), missing)));
            codePages(table, known).ifPresent(findings::add);
            findings.addAll(grants(table, instances));
            position(table.name(), instances, status).ifPresent(findings::add);
        }
        return findings.stream().map(finding -> finding.on(table.name())).toList();
    }

    private Finding withoutInstance(TableName table, @Nullable Feed feed) {
        Optional<Boolean> tracked = survey.isTracked(table);
        if (tracked.equals(Optional.of(false))) {
            String instance = DbaScript.instanceFor(table);
            return Check.TABLE.fault(
                    "CDC is not enabled on it.",
                    joined(
                            List.of(CaptureStatements.enable(table, instance)),
                            script.grantTable(table),
                            script.grantChanges(instance)));
        }
        if (tracked.isPresent()) {
            return Check.GRANTS.fault(
                    "It is captured, but the login lacks SELECT on a captured column, or is not in the gating role.",
                    joined(script.grantTable(table), script.grantCaptureOf(table)));
        }
        List<String> others = feed == null
                ? List.of()
                : feed.instances().stream()
                        .map(instance -> instance.table().toString())
                        .toList();
        return Check.TABLE.fault(
                "There is no such table, or the login has no right to it."
                        + Suggestions.didYouMean(table.toString(), others),
                joined(
                        List.of(DbaScript.enableUnlessTracked(table)),
                        script.grantTable(table),
                        script.grantCaptureOf(table)));
    }

    private TableChecks.Rebuild rebuild(CaptureInstance instance, List<String> uncaptured) {
        List<String> filled = survey.filledByDefault(instance).stream()
                .filter(uncaptured::contains)
                .toList();
        return filled.isEmpty()
                ? TableChecks.Rebuild.NONE
                : new TableChecks.Rebuild(
                        " Have the table rebuilt first, at a quiet time since that locks it: if "
                                + String.join(", ", filled)
                                + " came with a default, CDC shows NULL in its place in older rows until then.",
                        List.of(DbaScript.rebuild(instance.table(), survey.clusteredIndex(instance))));
    }

    private Optional<Finding> codePages(MappedTable table, KnownColumns known) {
        List<String> recorded =
                known.recorded().stream().map(SourceColumn::name).toList();
        String columns = survey.inOtherCodePages(known.newest()).stream()
                .filter(text ->
                        recorded.contains(text.column()) && !table.choice(null).excludes(text.column()))
                .map(text -> text.column() + " (" + text.collation() + ")")
                .collect(Collectors.joining(", "));
        return columns.isEmpty()
                ? Optional.empty()
                : Optional.of(Check.COLUMNS.warning("The code page of " + columns
                        + " is not the database's, so CDC may record text outside ASCII wrongly."
                        + " Have the type changed to nchar or nvarchar, or the collation to the database's."));
    }

    private List<Finding> grants(MappedTable table, List<CaptureInstance> instances) {
        List<String> denied = instances.stream()
                .filter(instance -> !survey.mayReadChangeTable(instance))
                .map(CaptureInstance::name)
                .toList();
        Finding changes = denied.isEmpty()
                ? Check.GRANTS.ok("The login may read the table and its changes.")
                : Check.GRANTS.warning(
                        "The login may not read the change table, so changes come through the all-changes function, which is slower and has no command ids.",
                        denied.stream()
                                .flatMap(name -> script.grantChanges(name).stream())
                                .toArray(String[]::new));
        List<String> masked = survey.maskedColumns(instances.get(0)).stream()
                .filter(name -> !table.choice(null).excludes(name))
                .toList();
        return masked.isEmpty()
                ? List.of(changes)
                : List.of(
                        changes,
                        Check.GRANTS.warning(
                                "Dynamic data masking covers " + String.join(", ", masked)
                                        + ", so masks may be archived in place of values."
                                        + " List that " + CaptureAdvice.underExclude(table)
                                        + ", or have UNMASK granted.",
                                joined(script.grant("UNMASK"))));
    }

    private static Optional<Finding> position(
            TableName table, List<CaptureInstance> instances, @Nullable Status status) {
        Optional<Lsn> low = instances.stream()
                .map(CaptureInstance::startLsn)
                .filter(Objects::nonNull)
                .min(Comparator.naturalOrder());
        return Stream.ofNullable(status)
                .flatMap(known -> known.tables().stream())
                .filter(archived -> archived.name().matches(table))
                .findFirst()
                .flatMap(archived ->
                        low.map(oldest -> oldest.isAfter(archived.position().next())
                                ? Check.POSITION.fault("There is a gap: the archive has reached " + archived.position()
                                        + ", and CDC now starts at " + oldest + ". Run load --repair.")
                                : Check.POSITION.ok("CDC cleanup has not passed the archive's position.")));
    }

    @SafeVarargs
    private static String[] joined(List<String>... lists) {
        List<String> all = new ArrayList<>();
        for (List<String> list : lists) {
            all.addAll(list);
        }
        return all.toArray(String[]::new);
    }
}
