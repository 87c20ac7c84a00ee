package dev.hindsight.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.util.List;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The questions of someone who has a name and a month, and the pages that could mislead them. */
@ParameterizedClass
@EnumSource(TestEngine.class)
class AuditorPagesTest {
    private static ServedLedger ledger;
    private static Visitor visitor;

    @Parameter
    TestEngine engine;

    @BeforeParameterizedClassInvocation
    static void serve(TestEngine engine, @TempDir Path folder) {
        ledger = new ServedLedger(folder, engine);
        visitor = ledger.visitor;
    }

    @AfterParameterizedClassInvocation(injectArguments = false)
    static void stop() {
        ledger.close();
    }

    private static String fileName(String address) {
        return visitor.get(address).headers().firstValue("Content-Disposition").orElseThrow();
    }

    @Test
    void aSearchOfEveryTableFindsARenamedRecordAndLeadsToAllOfATables() {
        Document page = visitor.page("/find?q=garnet");

        assertThat(page.select("h2").text()).isEqualTo("61 records");
        assertThat(page.expectFirst(".grid tbody tr").select("td").eachText())
                .startsWith("1", "current", "name", "Garnet Hotel", "Grand Hotel");
        assertThat(visitor.follow(page, ".grid a").select(".pinned").text()).isEqualTo("dbo.account · id = 1");
        assertThat(visitor.follow(page, "a:contains(Show all 60)").select("h2").text())
                .isEqualTo("Records 1 to 50 of 60");
        assertThat(visitor.page("/find?q=90+days").select(".grid .marked").text())
                .isEqualTo("90 days");
    }

    @Test
    void aTablesPageListsItsRecordsDeletedOnesToo() {
        assertThat(visitor.page("/table?table=account").select(".grid td:lt(3)").eachText())
                .containsExactly("1", "current", "Grand Hotel", "2", "current", "Basalt", "3", "deleted", "Fleeting");
    }

    @Test
    void aBarLeadsToItsDaysChangesWithWhatTheDifferenceLeavesOut() {
        Document day = visitor.follow(visitor.page("/table?table=account"), ".chart a[aria-label^=2026-03-03]");

        assertThat(day.select(".events .tag").eachText()).containsExactly("insert", "update", "delete");
        assertThat(day.select(".events .by").eachText()).containsExactly("by sales", "by sales", "editor unknown");
        assertThat(day.select(".totals li").eachText())
                .containsExactly("insert 1", "update 1", "delete 1", "balance 1", "sales 2", "unknown 1");
        assertThat(day.select(".range").text())
                .isEqualTo("From 2026-03-03 00:00:00 UTC to 2026-03-03 23:59:59.999 UTC, both included.");

        Document net = visitor.page("/diff?table=account&from=2026-03-03&to=2026-03-03T23:59");
        assertThat(net.select("h2, .range").text()).contains("No net differences", "This is a net view");
        assertThat(visitor.follow(net, "a:contains(Every change)").select("h2").text())
                .isEqualTo("3 changes");
    }

    @Test
    void eachTotalLeadsToSoManyChanges() {
        Document month = visitor.follow(visitor.page("/changes"), ".periods a:contains(March 2026)");

        assertThat(month.select(".totals li:has(a)")).hasSizeGreaterThan(8).allSatisfy(total -> assertThat(
                        visitor.page(total.expectFirst("a").attr("href"))
                                .select("h2")
                                .text())
                .as(total.text())
                .matches("(%1$s changes?|Changes 1 to 50 of %1$s)"
                        .formatted(total.expectFirst("span").text())));
        assertThat(visitor.follow(month, "a[rel=last]")
                        .select(".events > li")
                        .last()
                        .text())
                .contains("again");
    }

    @Test
    void aDownloadIsWhatTheCommandWritesAndItsNameHasTheMomentsAndNotices() {
        assertThat(visitor.get("/changes.csv?table=account&by=sales&time_zone=Asia/Tokyo")
                        .body())
                .isEqualTo(ledger.cli
                        .run("changes", "account", "--by", "sales", "--time-zone", "Asia/Tokyo", "--format", "csv")
                        .out());
        assertThat(fileName("/as-of.csv?table=entry&at=2020-01-01T00:00")).contains("_before-the-archive");
        assertThat(fileName("/as-of.csv?table=entry&at=2026-03-03T00:00%2B01:00"))
                .contains("at-2026-03-02T230000Z");
        assertThat(fileName("/as-of.xlsx?table=entry&at=2026-03-03T00:00&time_zone=Europe/Berlin"))
                .contains("at-2026-03-03T000000+0100");
        for (String address : List.of(
                "/changes",
                "/find?q=garnet",
                "/record?table=account&key=1",
                "/transaction?lsn=" + ledger.booking,
                "/schema")) {
            assertThat(visitor.get(visitor.page(address)
                                    .expectFirst("a:contains(Excel)")
                                    .attr("href"))
                            .body())
                    .as(address)
                    .startsWith("PK");
        }
    }

    @Test
    void theZoneTravelsInEveryLinkAndForm() {
        for (String address : List.of(
                "/?",
                "/table?table=account&",
                "/changes?",
                "/record?table=account&key=1&",
                "/schema?",
                "/find?q=garnet&")) {
            Document page = visitor.page(address + "time_zone=Pacific/Auckland");
            assertThat(page.select("a[href]:not(.skip)").eachAttr("href"))
                    .allSatisfy(href -> assertThat(href).containsOnlyOnce("time_zone=Pacific%2FAuckland"));
            assertThat(page.select("form")).allMatch(form -> !form.select(
                            "[name=time_zone][value=Pacific/Auckland], [selected][value=Pacific/Auckland]")
                    .isEmpty());
            assertThat(page.select("main").text()).doesNotContain("UTC").doesNotContainPattern("\\dZ");
        }
        assertThat(visitor.page("/table?table=account&time_zone=Pacific/Honolulu")
                        .select(".chart title")
                        .eachText())
                .contains("2026-03-01: 1 change", "2026-03-02: 3 changes", "2026-03-03: 2 changes");
    }

    @Test
    void aPageSaysHowItReadItsMoments() {
        Document offset = visitor.page("/as-of?table=entry&at=2026-03-03+01:00");
        assertThat(offset.select(".range").text()).isEqualTo("Just after 2026-03-02 23:00:00 UTC.");
        assertThat(offset.select(".banner.doubt").text()).contains("write 2026-03-03T01:00");
        assertThat(visitor.page("/as-of?table=entry&at=2026-03-03+01%3A00")
                        .select(".range")
                        .text())
                .contains("2026-03-03 01:00:00 UTC");
        assertThat(visitor.page("/as-of?table=entry&at=2026-03-03+12:00+01:00")
                        .select(".range")
                        .text())
                .contains("2026-03-03 11:00:00 UTC");

        assertThat(visitor.page("/as-of?table=entry&at=2026-03-03+12:00&key=&page=2")
                        .select(".range")
                        .text())
                .as("a link of the first release")
                .contains("2026-03-03 12:00:00 UTC");

        Document dayAlone = visitor.page("/changes?table=account&from=2026-03-03&to=2026-03-03");
        assertThat(dayAlone.select("h2").text()).isEqualTo("No changes");
        assertThat(visitor.follow(dayAlone, ".banner a:contains(Include that day)")
                        .select("h2")
                        .text())
                .isEqualTo("3 changes");

        Document backwards = visitor.page("/diff?table=entry&from=2026-03-03T00:00&to=2026-03-01T12:00");
        assertThat(backwards.select(".banner.doubt").text()).contains("shows as deleted");
        assertThat(visitor.follow(backwards, ".banner a:contains(Swap)")
                        .select(".events .tag")
                        .eachText())
                .containsOnly("insert");
    }

    @Test
    void longValuesShowWhereTheyDifferAndCanBeHadWhole() {
        Document page = visitor.page("/record?table=account&key=1");

        assertThat(page.select(".marked").eachText()).containsExactly("1", "9");
        assertThat(page.select(".timeline").text()).hasSizeLessThan(3000);
        assertThat(visitor.get(page.expectFirst("ins .whole").attr("href")).body())
                .isEqualTo(ServedLedger.LONG + "90 days");
    }

    @Test
    void aLineBreakIsNotItsEscapeAndANewColumnWasNeverNull() {
        Document page = visitor.page("/record?table=account&key=2");

        assertThat(page.select("li.update del .sign").text()).isEqualTo("line break");
        assertThat(page.expectFirst("li.update ins").text()).isEqualTo("a\\nb");
        assertThat(page.select("li.repair :is(del, ins)").eachText()).containsExactly("(not captured)", "basic");

        Document repair =
                visitor.page("/transaction?lsn=" + page.select("li.repair code").text());
        assertThat(repair.select("h1, h2").eachText()).containsExactly("Repair", "1 repaired row");
        assertThat(repair.text()).doesNotContain("Committed");
    }

    @Test
    void aWideningBeforeItsDdlIsExplained() {
        assertThat(visitor.page("/schema?table=account").select(".early").eachText())
                .singleElement()
                .asString()
                .contains("name only became nvarchar(60) by its DDL of 2026-03-04");
    }

    @Test
    void aLargeTransactionListsItsTables() {
        Document page = visitor.page("/transaction?lsn=" + ledger.booking);

        assertThat(page.select(".totals li").eachText())
                .containsExactly("dbo.account 1", "dbo.entry 60", "All tables 61");
        assertThat(visitor.follow(page, "a[rel=last]").select(".events > li")).hasSize(11);
        assertThat(visitor.follow(page, ".totals a").select("h2").text()).isEqualTo("1 change");
    }

    @Test
    void afterARestoreUndoneValuesAreMarkedAndEachTransactionOpens() {
        Document undone = visitor.page("/as-of?table=entry&at=2026-03-06T12:30");
        assertThat(undone.select(".banner").text()).contains("may have undone");
        assertThat(undone.select(".banner.repair")).isEmpty();
        assertThat(visitor.follow(visitor.page("/as-of?table=entry&at=2026-03-08T09:00"), ".banner.repair a")
                        .select(".events del")
                        .text())
                .contains("undone 15");

        Document later = visitor.follow(
                visitor.page("/record?table=entry&key=2"),
                "li:contains(again):has(.tag:contains(repeated LSN)) header a");
        assertThat(later.select(".events ins").text()).isEqualTo("again");
        Document earlier = visitor.follow(later, ".banner a:contains(Open the one of 2026-03-06)");
        String memo = earlier.select(".events ins").text();
        assertThat(memo).startsWith("undone");
        assertThat(visitor.follow(
                                visitor.page("/record?table=entry&key=1"),
                                "li:has(ins:contains(" + memo + ")):has(.tag:contains(repeated LSN)) header a")
                        .select(".events ins")
                        .text())
                .isEqualTo(memo);
    }
}
