package dev.hindsight.web;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.operate.Run;
import dev.hindsight.operate.Status;
import dev.hindsight.operate.Status.TableStatus;
import dev.hindsight.operate.StatusWords;
import java.util.List;
import java.util.stream.Stream;

/** How things stand: what {@code status} says, and the changes per day. */
final class OverviewPage implements Page {
    private static final int RUNS = 8;

    record Model(
            List<TableGap> openGaps,
            List<String> risks,
            List<TableLine> tables,
            String retention,
            List<TableGap> gaps,
            Chart chart,
            List<RunLine> runs) {}

    record TableLine(
            String name,
            Address href,
            Lsn position,
            String positionTime,
            String lag,
            String timeLeft,
            boolean urgent,
            String archivedRows,
            List<Frame.Flag> marks,
            List<String> dimensions) {}

    record TableGap(String name, Address href, GapView gap) {}

    record RunLine(
            long id,
            String command,
            String started,
            String took,
            String rows,
            String versions,
            String result,
            String style,
            List<String> errors) {}

    @Override
    public Frame frame(Visit visit) {
        return Frame.titled("Overview");
    }

    @Override
    public Body body(Visit visit) {
        Archive archive = visit.archive();
        Status status = Status.read(archive, visit.config(), RUNS);
        List<TableGap> gaps = archive.tables().stream()
                .flatMap(table -> GapView.allOf(table, visit.zone())
                        .map(gap -> new TableGap(Words.name(table), Address.of(Address.TABLE, table.name()), gap)))
                .toList();
        List<TableStatus> urgent = status.shortOfTime();
        return new Body(
                "overview",
                new Model(
                        gaps.stream().filter(each -> each.gap().open()).toList(),
                        status.risksWithoutAGap().stream().map(Words::lines).toList(),
                        status.tables().stream()
                                .map(table -> line(status, table, visit, urgent.contains(table)))
                                .toList(),
                        new StatusWords(status).retention(),
                        gaps.stream().filter(each -> !each.gap().open()).toList(),
                        Chart.of(visit),
                        status.runs().stream().map(run -> line(run, visit)).toList()));
    }

    private static TableLine line(Status status, TableStatus table, Visit visit, boolean urgent) {
        ArchivedTable archived = visit.archive().table(table.name());
        StatusWords words = new StatusWords(status);
        return new TableLine(
                Words.name(archived),
                Address.of(Address.TABLE, table.name()),
                table.position(),
                visit.second(table.positionTime()),
                words.lag(table),
                words.timeLeft(table),
                urgent,
                Words.number(table.archivedRows()),
                Frame.flags(archived),
                Stream.concat(
                                table.dimensions().stream().map(dimension -> StatusWords.behind(dimension)
                                        .orElse(dimension.name())),
                                table.facts().stream().map(StatusWords::of))
                        .toList());
    }

    private static RunLine line(Run run, Visit visit) {
        Integer code = run.exitStatus();
        return new RunLine(
                run.id(),
                run.command(),
                visit.second(run.startedAt()),
                StatusWords.took(run),
                Words.number(run.rowsArchived()),
                Words.number(run.versionsWritten()),
                StatusWords.result(run),
                code == null ? "note" : code == 0 ? "insert" : "gap",
                run.errors().stream().map(Words::lines).toList());
    }
}
