package dev.hindsight.audit;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.seal.Head;
import dev.hindsight.output.Format;
import dev.hindsight.output.RowPrinter;
import dev.hindsight.output.Text;
import dev.hindsight.output.Workbook;
import java.io.OutputStream;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * An answer as a workbook that can stand alone. Its first sheet says what was asked, what a reader must know, and how to
 * check the archive that it came from.
 */
public record AnswerFile(Archive archive, ZoneId zone) {
    /** Up to so many archived rows, an answer is not counted before it is written. */
    private static final long SURE_TO_FIT = 1_000_000;

    /**
     * @param notices those given so far; more come as the rows are read
     * @param beforeEachRow may end the writing, by throwing
     */
    public <T> void write(Answer<T> answer, Supplier<List<String>> notices, OutputStream out, Runnable beforeEachRow) {
        answer.parts().stream()
                .filter(part -> part.table()
                        .map(table -> table.position().lastRow() > SURE_TO_FIT)
                        .orElse(false))
                .forEach(part -> Workbook.requireRoomFor(part.page(0, 0).total()));
        Workbook book = new Workbook(out);
        long[] rows = {0};
        for (Answer<T> part : answer.parts()) {
            Fields<T> fields = part.fields(Format.XLSX);
            String name = part.table().map(table -> table.name().toString()).orElse("Answer");
            try (RowPrinter sheet = book.sheet(name, fields.names(), fields.keyColumns())) {
                part.forEach(item -> {
                    beforeEachRow.run();
                    sheet.print(fields.of(item));
                    rows[0]++;
                });
            }
        }
        book.finish(cover(answer.asked(), rows[0], notices.get()));
    }

    /** The first sheet's lines. */
    public List<Workbook.Line> cover(Answer.Asked asked, long rows, List<String> notices) {
        List<Workbook.Line> lines = new ArrayList<>(List.of(
                new Workbook.Line("Question", asked.question()),
                new Workbook.Line("Range", asked.range()),
                new Workbook.Line(
                        "Time zone",
                        "Commit times are in " + Text.nameOf(zone) + ". The source's own values are as it held them."),
                new Workbook.Line("Rows", Text.count(rows, "row"))));
        (notices.isEmpty() ? List.of("None.") : notices)
                .forEach(notice -> lines.add(new Workbook.Line("Notice", notice)));
        lines.addAll(head());
        lines.add(new Workbook.Line("Written", Text.spoken(Instant.now().truncatedTo(ChronoUnit.SECONDS), zone)));
        lines.add(new Workbook.Line(
                "Reading it",
                "An empty cell is NULL, or the side of an insert or delete that has no row. Grey italics stand for no value"
                        + " of the source's. A number or time that Excel would round is text."));
        return lines;
    }

    /** Only a head that was recorded can be verified, and a load records one as it ends. */
    private List<Workbook.Line> head() {
        Optional<Head> present = archive.head().filter(head -> head.isRecorded(archive.warehouse()));
        Head head = present.or(() -> Head.latest(archive.warehouse()).stream().findFirst())
                .orElse(null);
        if (head == null) {
            return List.of(new Workbook.Line("Head", "None yet, as no load has ended."));
        }
        return List.of(
                new Workbook.Line("Head", head.hex()),
                new Workbook.Line("Verify with", "hindsight verify --head " + head.hex()),
                new Workbook.Line(
                        "That shows",
                        "That the archive still holds all that the head covers, unaltered but for recorded erasures. It does not check this file."
                                + (present.isPresent()
                                        ? ""
                                        : " A load has added rows since this head and has not ended, so it may not cover all of this answer.")));
    }
}
