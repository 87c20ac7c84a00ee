package dev.hindsight.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hindsight.warehouse.TestEngine;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.remote.RemoteWebDriver;

/** The site in headless Chromium as narrow as a phone, which can reach no host but this one. */
class BrowserTest {
    private static final int MOST_TABS = 40;
    private static final long PHONE_WIDTH = 360;

    private static ServedShop shop;
    private static ServedLedger ledger;
    private static ChromeDriverService service;
    private static RemoteWebDriver browser;

    @BeforeAll
    static void start(@TempDir Path folder, @TempDir Path other) throws IOException {
        Optional<File> chromium = onPath("chromium");
        Optional<File> driver = onPath("chromedriver");
        assumeTrue(chromium.isPresent() && driver.isPresent(), "needs chromium and chromedriver on the PATH");
        shop = new ServedShop(folder, TestEngine.DUCKDB);
        ledger = new ServedLedger(other, TestEngine.DUCKDB);
        ChromeOptions options = new ChromeOptions()
                .setBinary(chromium.get())
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--disable-dev-shm-usage",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if (System.getProperty("user.name").equals("root")) {
            // Chromium refuses to start as root otherwise.
            options.addArguments("--no-sandbox");
        }
        options.setExperimentalOption(
                "mobileEmulation",
                Map.of("deviceMetrics", Map.of("width", PHONE_WIDTH, "height", 740, "mobile", false, "touch", false)));
        service = new ChromeDriverService.Builder()
                .usingDriverExecutable(driver.get())
                .build();
        service.start();
        browser = new RemoteWebDriver(service.getUrl(), options, false);
        browser.manage().timeouts().implicitlyWait(Duration.ofSeconds(30));
    }

    private static Optional<File> onPath(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> new File(folder, program))
                .filter(File::canExecute)
                .findFirst();
    }

    @AfterAll
    static void stop() {
        if (browser != null) {
            browser.quit();
        }
        if (service != null) {
            service.stop();
        }
        if (ledger != null) {
            ledger.close();
        }
        if (shop != null) {
            shop.close();
        }
    }

    private static void open(String address) {
        browser.get(shop.visitor.site().resolve(address).toString());
    }

    private static WebElement tabTo(Predicate<WebElement> wanted) {
        for (int i = 0; i < MOST_TABS; i++) {
            new Actions(browser).sendKeys(Keys.TAB).perform();
            WebElement focused = browser.switchTo().activeElement();
            if (wanted.test(focused)) {
                assertThat(focused.getCssValue("outline-style")).isEqualTo("solid");
                return focused;
            }
        }
        throw new AssertionError("The keyboard does not reach it on " + browser.getCurrentUrl());
    }

    @Test
    void theKeyboardLeadsFromTheOverviewToARecordAndItsTransaction() {
        open("/");
        tabTo(element -> element.getText().equals("dbo.customer")).sendKeys(Keys.ENTER);
        browser.findElement(By.name("key"));
        tabTo(element -> "key".equals(element.getDomAttribute("name"))).sendKeys("1", Keys.ENTER);

        assertThat(browser.findElement(By.tagName("del")).getText()).isEqualTo("Oslo");
        assertThat(browser.getCurrentUrl()).endsWith("/record?table=dbo.customer&key=1");
        tabTo(element -> element.getText().contains(shop.move)).sendKeys(Keys.ENTER);
        assertThat(browser.findElement(By.className("events")).getText()).contains("Bergen", "dbo.tag", "moved");
    }

    private static void click(String link) {
        browser.findElement(By.partialLinkText(link)).click();
    }

    private static WebElement heading(String text) {
        return browser.findElement(By.xpath("//h2[contains(., '" + text + "')]"));
    }

    @Test
    void aNameAndAMonthLeadFromTheHomePageToWhoDidWhatInLocalTime() {
        browser.get(ledger.visitor.site().toString());
        browser.findElement(By.cssSelector("option[value='Asia/Tokyo']")).click();
        browser.findElement(By.xpath("//button[.='Set zone']")).click();
        browser.findElement(By.cssSelector("input[name=time_zone]"));
        browser.findElement(By.name("q")).sendKeys("garnet hotel", Keys.ENTER);
        browser.findElement(By.cssSelector(".grid a")).click();

        assertThat(browser.findElement(By.cssSelector("li.update header")).getText())
                .contains("18:00:00 +09:00", "by sales");
        WebElement negative = browser.findElement(By.xpath("//del[.='-5.00']"));
        assertThat(negative.getCssValue("text-decoration-line")).isEqualTo("none");
        assertThat(browser.findElement(By.cssSelector("li:has(.marked)")).getSize().height)
                .isLessThan(600);

        browser.findElement(By.cssSelector(".tabs a[href^='/changes']")).click();
        click("March 2026");
        browser.findElement(By.cssSelector("input[name=from][value^='2026-03-01']"));
        click("finance");
        heading("1 change");
        WebElement to = browser.findElement(By.name("to"));
        assertThat(to.getDomProperty("value")).endsWith("+09:00");
        assertThat(to.getDomProperty("scrollWidth"))
                .as("the offset is in sight")
                .isEqualTo(to.getDomProperty("clientWidth"));
        assertThat(browser.findElement(By.partialLinkText("Excel")).getDomAttribute("href"))
                .contains("/changes.xlsx", "by=finance", "Tokyo");
    }

    @Test
    void aTablesHeaderAndKeyStayInSight() {
        open("/as-of?table=customer&at=2026-03-08");

        assertThat(
                        browser.executeScript(
                                """
                        const box = document.querySelector('.tall');
                        box.scrollTo(9999, 9999);
                        const edge = box.getBoundingClientRect();
                        const head = box.querySelector('th:last-child').getBoundingClientRect();
                        const key = box.querySelector('tr:last-child td').getBoundingClientRect();
                        return [box.scrollTop > 0, box.scrollLeft > 0, head.top >= edge.top, key.left >= edge.left].join();
                        """))
                .isEqualTo("true,true,true,true");
    }

    @Test
    void markupInAKeyAValueAReasonOrDdlShowsAsText() {
        open("/table?table=tag");
        browser.findElement(By.name("key")).sendKeys(ServedShop.ODD_KEY, Keys.ENTER);
        assertIsText(".timeline", ServedShop.ODD_KEY, ServedShop.MARKUP);
        open("/table?table=customer");
        assertIsText(".banner.erasure", ServedShop.MARKUP);
        open("/find?q=onerror");
        assertIsText(".grid", ServedShop.ODD_KEY, ServedShop.MARKUP);
        open("/changes?table=customer");
        assertIsText(".totals", "<i>tier</i>");
        open("/schema");
        assertIsText("pre", "<i>tier</i>");
        open("/as-of?table=customer&at=2026-03-08");
        assertIsText("thead", "<i>tier</i>");
    }

    private static void assertIsText(String selector, String... markup) {
        assertThat(browser.findElement(By.cssSelector(selector)).getText()).contains(markup);
        assertThat(browser.executeScript("return document.querySelectorAll('main :is(img, b, i), script').length"))
                .isEqualTo(0L);
    }

    @Test
    void everyViewFitsAPhoneAndNeedsNothingFromElsewhere() {
        for (String address : List.of(
                "/",
                "/table?table=customer",
                "/record?table=customer&key=1",
                "/record?table=tag&key=long",
                "/transaction?lsn=" + shop.move,
                "/as-of?table=tag&at=2026-03-03",
                "/diff?table=customer&from=2026-03-02&to=2026-03-06",
                "/changes",
                "/changes?table=customer&from=2026-03-02T00:00%2B01:00&time_zone=America/Argentina/Buenos_Aires",
                "/find?q=o",
                "/find?table=tag&q=x",
                "/schema")) {
            open(address);
            assertThat((Long) browser.executeScript("return document.documentElement.scrollWidth"))
                    .as(address)
                    .isLessThanOrEqualTo(PHONE_WIDTH);
            assertThat(browser.manage().logs().get(LogType.BROWSER))
                    .as("blocked or failed on " + address)
                    .extracting(LogEntry::getMessage)
                    .isEmpty();
        }
    }
}
