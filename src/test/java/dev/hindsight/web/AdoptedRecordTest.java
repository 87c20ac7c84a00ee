package dev.hindsight.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.dimension.LiveProject;
import dev.hindsight.dimension.Towns;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.nio.file.Path;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AdoptedRecordTest {
    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void adoptedVersionsAreMarkedAlsoForAKeyThatTheArchiveLacks(TestEngine engine, @TempDir Path folder)
            throws IOException {
        StandIn server = Towns.startServer();
        try (Towns towns = new Towns(server, new LiveProject(folder, server, engine).cli())) {
            towns.map("").run("load --archive-only").expect(0);
            towns.cli().write("old.csv", "k,id,credit,f,t\n7,1,98765,2019-01-01,NULL\n8,4,1,2019-01-01,2020-01-01\n");
            towns.run(
                            "adopt dim_customer --file old.csv --surrogate-key k --valid-from f --valid-to t --cutover position --yes")
                    .expect(0);
            try (ServedSite site = new ServedSite(folder)) {
                Visitor visitor = site.visitor;
                Document page = visitor.page("/record?table=customer&key=1");
                assertThat(page.select(".timeline .tag").eachText()).containsExactly("adopted", "initial");
                assertThat(page.select(".timeline .adopted").text()).contains("Not captured by CDC", "the key 7");
                assertThat(visitor.page("/record?table=customer&key=4")
                                .select(".grid td")
                                .eachText())
                        .contains("8", "adopted");
                assertThat(visitor.page("/table?table=customer")
                                .select(".grid tr:has(td:eq(1):contains(adopted)) a")
                                .eachText())
                        .containsExactly("4");
                assertThat(visitor.page("/find?q=4&columns=id")
                                .select(".grid td:lt(2)")
                                .eachText())
                        .containsExactly("4", "adopted");
                assertThat(visitor.page("/find?q=98765")
                                .select(".grid td:lt(4)")
                                .eachText())
                        .containsExactly("1", "current", "credit", "98765");
                assertThat(visitor.page("/").text()).doesNotContain("adopted.");
            }
        }
    }
}
