package dev.hindsight.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hindsight.archive.Archive;
import dev.hindsight.operate.RunLog;
import dev.hindsight.output.Format;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.Warehouses;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestEngine.class)
class PagesTest {
    private static final String FIRST_RECORD = "/record?table=dbo.customer&key=1";

    private static ServedShop shop;
    private static Visitor visitor;

    @Parameter
    private TestEngine engine;

    @BeforeParameterizedClassInvocation
    static void serve(TestEngine engine, @TempDir Path folder) {
        shop = new ServedShop(folder, engine);
        visitor = shop.visitor;
    }

    @AfterParameterizedClassInvocation(injectArguments = false)
    static void stop() {
        shop.close();
    }

    @Test
    void theOverviewAgreesWithStatusAndCountsAnUpdateOnce() {
        Document page = visitor.page("/");

        assertThat(page.select("#tables tbody th").eachText()).containsExactly("dbo.customer", "dbo.log", "dbo.tag");
        String position = shop.cli
                .run("status", "--format", "jsonl")
                .rows()
                .get(0)
                .get("position")
                .asText();
        assertThat(page.expectFirst("#tables tbody tr").text())
                .contains(position, "1 gap", "1 erasure", "dim_customer", "none: load now");
        assertThat(page.select(".chart title").eachText())
                .containsExactly(
                        "2026-03-01: 0 changes",
                        "2026-03-02: 8 changes, and a gap",
                        "2026-03-03: 0 changes, and a gap",
                        "2026-03-04: 0 changes, and a gap",
                        "2026-03-05: 1 change, and a gap",
                        "2026-03-06: 0 changes",
                        "2026-03-07: 1 change");
        assertThat(page.select("#runs tbody th").eachText()).hasSize(4).endsWith("1 load");
    }

    @Test
    void aRecordShowsItsLifeWithTheGapInItsPlaceAndItsVersions() {
        Document page = visitor.page(FIRST_RECORD);

        assertThat(page.select(".timeline .tag").eachText())
                .containsExactly("initial", "update", "gap", "repair", "update");
        assertThat(page.select(".timeline del").eachText()).containsExactly("Oslo", "Bergen", "Bodø");
        assertThat(page.select(".timeline ins").eachText()).containsExactly("Bergen", "Bodø", "Molde");
        assertThat(page.select(".grid td:eq(3)").eachText()).containsExactly("initial", "update", "repair", "update");
        assertThat(page.select(".grid td:eq(4)").eachText())
                .containsExactly("NULL", "dbo.customer", "dbo.customer", "dbo.customer");
        assertThat(page.select(".grid td:eq(4) a")).hasSize(2);
        assertThat(page.select(".grid td:eq(6)").eachText()).containsExactly("Oslo", "Bergen", "Bodø", "Molde");
        assertThat(page.select(".banner.gap").text()).contains("cleanup");
        assertThat(page.select("li.repair a")).as("a repair is no transaction").isEmpty();
        for (String link : List.of(".banner.gap a", "li.gap a")) {
            assertThat(visitor.follow(page, link)
                            .select(".events header > :lt(3)")
                            .eachText())
                    .containsExactly("repair", "dbo.customer", "id: 1");
        }
    }

    @Test
    void aRecordThatHasNotChangedSinceAGapStillShowsIt() {
        assertThat(visitor.page("/record?table=customer&key=4")
                        .select(".timeline .tag")
                        .eachText())
                .containsExactly("initial", "delete", "gap");
    }

    @Test
    void aChangeLeadsToAllElseInItsTransactionAndOnToAnOddKey() {
        Document transaction = visitor.follow(visitor.page(FIRST_RECORD), "li.update header a");
        assertThat(transaction.select(".events header").eachText())
                .containsExactlyInAnyOrder(
                        "update dbo.customer id: 1", "insert dbo.log", "insert dbo.tag name: " + ServedShop.ODD_KEY);

        Document tag = visitor.follow(transaction, ".events li.insert header a");
        assertThat(tag.expectFirst("input[name=key]").val()).isEqualTo(ServedShop.ODD_KEY);
        assertThat(tag.select(".timeline ins").eachText()).containsExactly(ServedShop.ODD_KEY, ServedShop.MARKUP);
    }

    @ParameterizedTest
    @CsvSource({
        "/table?table=customer, 1",
        "/table?table=tag, 0",
        "/as-of?table=customer&at=2026-03-03, 0",
        "/as-of?table=customer&at=2026-03-06, 1",
        "/diff?table=customer&from=2026-03-06&to=2026-03-02, 1",
        "/diff?table=customer&from=2026-03-06&to=2026-03-08, 0"
    })
    void aRepairIsNamedWhereItBearsOnTheAnswer(String address, int banners) {
        assertThat(visitor.page(address).select(".banner.repair")).hasSize(banners);
    }

    @Test
    void anErasureIsNeverTakenForNull() {
        Document record = visitor.page("/record?table=customer&key=2");
        assertThat(record.select(".banner.erasure").eachText())
                .singleElement()
                .asString()
                .contains("email of id: 2", "asked " + ServedShop.MARKUP);
        assertThat(record.select("li.update del, li.update ins").eachText()).containsExactly("(erased)", "(erased)");
        assertThat(record.html()).doesNotContain("@example.com");

        Document rows = visitor.page("/as-of?table=customer&at=2026-03-02T10:00");
        assertThat(rows.select(".grid td:eq(2)").eachText()).startsWith("c1@example.com", "(erased)", "NULL");
        assertThat(rows.select(".banner.erasure")).hasSize(1);
        assertThat(visitor.page(FIRST_RECORD).select(".banner.erasure")).isEmpty();
    }

    @Test
    void emptyLongAndNullLikeTextsAreToldApart() {
        assertThat(visitor.page("/record?table=tag&key=").select("ins").eachText())
                .containsExactly("(empty)", "\"NULL\"");
        assertThat(visitor.page("/record?table=tag&key=long").select("ins").text())
                .endsWith("x… 4,880 characters … All 5,000 characters");
    }

    @Test
    void pagesTogetherHoldEveryRowOnce() {
        Document first = visitor.page("/as-of?table=customer&at=2026-03-02T09:00&key=");
        Document second = visitor.follow(first, "a[rel=next]");

        assertThat(Stream.of(first, second).flatMap(page -> page.select(".grid a").eachText().stream()))
                .containsExactlyElementsOf(IntStream.rangeClosed(1, ServedShop.CUSTOMERS)
                        .mapToObj(String::valueOf)
                        .toList());
        assertThat(second.select("h2").text()).isEqualTo("Rows 51 to 60 of 60");
        assertThat(second.select("a[rel=next]")).isEmpty();
        assertThat(first.select("a[rel=last]").eachAttr("href"))
                .hasSize(2)
                .containsOnly(first.expectFirst("a[rel=next]").attr("href"));
        assertThat(first.select(".banner.gap")).isEmpty();
    }

    @Test
    void aDownloadIsTheWholeAnswerAsItsCommandPrintsIt() {
        Document rows = visitor.page("/as-of?table=customer&at=2026-03-04&page=2");
        HttpResponse<String> file =
                visitor.get(rows.expectFirst("a:contains(CSV)").attr("href"));
        assertThat(file.body())
                .contains("'=1+1")
                .isEqualTo(shop.cli
                        .run("as-of", "customer", "2026-03-04", "--format", "csv")
                        .out());
        assertThat(file.headers().firstValue("Content-Disposition"))
                .contains(
                        "attachment; filename=\"customer_as-of_at-2026-03-04T000000Z_touches-a-gap_with-erasures_without-that-day_columns-not-captured.csv\"");

        Document diff = visitor.page("/diff?table=customer&from=2026-03-02&to=2026-03-06");
        assertThat(diff.select(".events header").eachText())
                .containsExactly(
                        "update dbo.customer id: 1",
                        "update dbo.customer id: 2",
                        "update dbo.customer id: 3",
                        "delete dbo.customer id: 4");
        assertThat(diff.select(".banner.gap")).hasSize(1);
        assertThat(visitor.get(diff.expectFirst("a:contains(CSV)").attr("href")).body())
                .isEqualTo(shop.cli
                        .run("diff", "customer", "2026-03-02", "2026-03-06", "--format", "csv")
                        .out());
    }

    @Test
    void aDownloadThatWouldOutlastALoadsPatienceIsRefusedAndNotCutShort() {
        try (Warehouse warehouse = Warehouses.openForReading(shop.config.warehouse(), Visitor.SILENT)) {
            Visit visit = new Visit(
                    shop.config, Archive.open(warehouse), Address.parse("/as-of.csv", "table=customer&at=2026-03-02"));
            assertThatThrownBy(() -> new Download(visit, Format.CSV, Duration.ZERO).of(new AsOfPage().answer(visit)))
                    .hasMessageContaining("--format csv");
        }
    }

    @Test
    void schemaHistoryHasShapesGapsDdlAndHandOversInOrder() {
        Document page = visitor.page("/schema?table=customer");

        assertThat(page.select(".timeline .tag").eachText()).containsExactly("first shape", "gap", "DDL", "hand-over");
        assertThat(page.select("pre").text()).contains("<i>tier</i>");
        assertThat(page.select(".timeline li").last().text()).contains("dbo_customer to customer_v2");
        assertThat(page.select("ins").eachText()).containsExactly("int");
        assertThat(visitor.follow(page, "li:has(.tag:contains(hand-over)) a:contains(before)")
                        .select(".grid td:eq(3)")
                        .eachText())
                .containsOnly("(not captured)");
        assertThat(visitor.follow(page, "li:has(.tag:contains(hand-over)) a:contains(after)")
                        .select(".grid td:eq(3)")
                        .eachText())
                .doesNotContain("(not captured)");
        assertThat(visitor.page("/schema").select(".timeline > li")).hasSize(6);
    }

    @Test
    void everyLinkOfATableOpensAndNoneLeavesTheSite() {
        for (String table : List.of("customer", "log")) {
            for (String link : new TreeSet<>(visitor.page("/table?table=" + table)
                    .select("[href]:not(.skip)")
                    .eachAttr("href"))) {
                assertThat(link).matches("/([^/].*)?");
                assertThat(visitor.get(link).statusCode()).as(link).isEqualTo(200);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            /record?table=custmer&key=1                    | 400 | dbo.customer
            /record?key=1                                  | 400 | not a table name
            /record?table=customer&key=%3Cb%3Ex            | 400 | cannot hold <b>x
            /record?table=customer&key=999                 | 404 | no row with id = 999
            /record?table=log&key=1                        | 400 | has no key
            /record?table=customer&key=%C3                 | 400 | cut short
            /as-of?table=customer&at=yesterday             | 400 | not a moment
            /as-of?table=customer&at=2026-03-02&page=0     | 400 | numbered from 1
            /as-of?table=customer&at=2026-03-02&page=9     | 200 | past the last row
            /as-of.csv?table=customer                      | 400 | not a moment
            /diff?table=customer&from=2026-03-02           | 400 | “to”
            /transaction?lsn=7                             | 400 | “lsn”
            /transaction?lsn=0x00000000000000000001        | 404 | No archived transaction
            /record?table=customer&key=                    | 400 | needs a value
            /diff?table=customer&from=2026-03-02&to=2026-03-03&key=999 | 404 | no row with id = 999
            /changes?kind=moved                            | 400 | the kinds are
            /changes?table=customer&by=sales               | 400 | changed_by
            /changes.csv                                   | 400 | one table
            /find?table=log&q=x                            | 400 | has no key
            /?time_zone=Berlin                                  | 400 | Europe/Berlin
            /record?table=tag&key=long&value=2             | 400 | no longer has
            /top.html                                      | 404 | No such page
            """)
    void aWrongAddressGetsItsCause(String address, int status, String cause) {
        assertThat(visitor.page(address, status).select("main").text())
                .contains(cause)
                .doesNotContain("--", "quotes");
    }

    @Test
    void aServerShowsWhatIsCommittedDuringALoad(@TempDir Path folder) {
        assumeTrue(engine == TestEngine.POSTGRESQL, "on DuckDB a load keeps pages out");
        try (ServedShop other = new ServedShop(folder, engine)) {
            try (Warehouse writer = Warehouses.openForWriting(other.config.warehouse(), Visitor.SILENT)) {
                String during = new RunLog(writer)
                        .record("load", () -> other.visitor.page(FIRST_RECORD).text(), unused -> 0);
                assertThat(during).contains("A load is running", "Molde");
            }
            assertThat(other.visitor.page(FIRST_RECORD).text()).doesNotContain("A load is running");
        }
    }
}
