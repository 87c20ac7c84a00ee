package dev.hindsight.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import dev.hindsight.output.Spreadsheet;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Workbooks as LibreOffice opens them. */
class AnswerFileTest extends Audited {
    @BeforeEach
    void live() {
        project.cli().write("mappings/item.yaml", "source: dbo.item\nchanged_by: editor\n");
        server.createTable(ITEM, "name nvarchar(40), id int primary key, amount decimal(30,2), editor nvarchar(20)");
        server.commit(tx -> tx.insert(ITEM, "Oslo", 1, "-5.00", "import"));
        server.enable(ITEM);
        server.commit(tx -> tx.at("2026-03-03T09:00")
                .update(ITEM, 1, "name", "=1+1", "amount", "1234567890123456789.01", "editor", "finance"));
        load();
    }

    @Test
    void aFileHasTheQuestionItsNoticesAndAHeadThatVerifiesAndThenOldBesideNew() throws IOException {
        String committed =
                ask("changes item --time-zone Asia/Tokyo", "commit_time").get(0);
        Cli.Result written =
                run("changes item --from 2020-01-01 --to 2026-03-04 --time-zone Asia/Tokyo --format xlsx --output a.xlsx")
                        .expect(0);
        Spreadsheet file = Spreadsheet.open(folder.resolve("a.xlsx"));

        assertThat(file.sheetNames()).containsExactly("About", "dbo.item");
        Map<String, List<String>> about = file.rows("About").stream()
                .collect(Collectors.groupingBy(
                        row -> row.get(0).text(),
                        Collectors.mapping(row -> row.get(1).text(), Collectors.toList())));
        assertThat(about.get("Question")).containsExactly("Every change of dbo.item.");
        assertThat(about.get("Range"))
                .containsExactly("From 2020-01-01 00:00:00 +09:00 to 2026-03-04 00:00:00 +09:00, both included.");
        assertThat(about.get("Notice"))
                .hasSizeGreaterThan(2)
                .containsExactlyElementsOf(written.err()
                        .lines()
                        .filter(line -> line.startsWith("warning: "))
                        .map(line -> line.substring(9))
                        .toList());
        assertThat(run(about.get("Verify with").get(0).replace("hindsight ", ""))
                        .expect(0)
                        .out())
                .contains(about.get("Head").get(0));

        List<List<Spreadsheet.Cell>> rows = file.rows("dbo.item");
        assertThat(rows.get(0))
                .extracting(Spreadsheet.Cell::text)
                .containsExactly(
                        "id",
                        "event",
                        "lsn",
                        "commit_time (Asia/Tokyo)",
                        "commit_time offset",
                        "changed_by",
                        "changed",
                        "name (old)",
                        "name (new)",
                        "amount (old)",
                        "amount (new)",
                        "editor (old)",
                        "editor (new)");
        assertThat(rows.get(1))
                .noneMatch(Spreadsheet.Cell::formula)
                .extracting(cell -> cell.type() + " " + cell.text())
                .containsSubsequence(
                        "float 1",
                        "date " + committed.substring(0, 19).replace('T', ' '),
                        "string +09:00",
                        "string finance",
                        "string Oslo",
                        "string =1+1",
                        "float -5.00",
                        "string 1234567890123456789.01");
    }

    @Test
    void everyQuestionWritesAWorkbookAndNoneWithoutAFile() throws IOException {
        project.cli().write("mappings/dim.yaml", "source: dbo.item\ndimension: dim_item\n");
        load();
        String lsn = ask("changes item", "lsn").get(0);
        for (String question : List.of(
                "find item oslo",
                "history item 1",
                "transaction " + lsn,
                "as-of item " + lsn,
                "diff item 2026-01-01 " + lsn,
                "changes item --mode net",
                "changes item --mode all-with-old",
                "changes item --totals",
                "export dim_item")) {
            run(question + " --format xlsx --output a.xlsx").expect(0);
            try (ZipFile file = new ZipFile(folder.resolve("a.xlsx").toFile())) {
                assertThat(new String(
                                file.getInputStream(file.getEntry("xl/worksheets/sheet2.xml"))
                                        .readAllBytes(),
                                StandardCharsets.UTF_8))
                        .as(question)
                        .contains("<row r=\"2\"");
            }
        }
        assertThat(run("ddl --format xlsx").expect(2).err()).contains("--output");
        assertThat(run("history item 1 --format parquet --output a.parquet")
                        .expect(2)
                        .err())
                .contains("Only export");
    }

    @Test
    void aValueThatNoCellHoldsIsRefusedAndLeavesNoFile() {
        server.createTable("dbo.page", "id int primary key, body nvarchar(max)");
        server.commit(tx -> tx.insert("dbo.page", 1, "x".repeat(40_000)));
        server.enable("dbo.page");
        project.cli().write("mappings/page.yaml", "source: dbo.page\n");
        load();

        assertThat(run("history page 1 --format xlsx --output a.xlsx").expect(2).err())
                .contains("32,767", "body (new)");
        assertThat(folder.resolve("a.xlsx")).doesNotExist();
    }
}
