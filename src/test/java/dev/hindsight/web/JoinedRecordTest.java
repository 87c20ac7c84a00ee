package dev.hindsight.web;

import static dev.hindsight.dimension.Towns.CITY;
import static dev.hindsight.dimension.Towns.CUSTOMER;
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

class JoinedRecordTest {
    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void eachVersionSaysWhichTablesOpenedItAndLeadsToThatTransaction(TestEngine engine, @TempDir Path folder)
            throws IOException {
        StandIn server = Towns.startServer();
        try (Towns towns = new Towns(server, new LiveProject(folder, server, engine).cli())) {
            towns.set(CITY, 1, "name", "Christiania");
            towns.set(CUSTOMER, 1, "city_id", 2);
            server.commit(tx -> tx.update(CUSTOMER, 1, "city_id", 3).update(CITY, 3, "name", "Bjørgvin"));
            server.commit(tx -> tx.delete(CITY, 3));
            towns.map(Towns.JOIN + Towns.CITY_NAME).load();
            try (ServedSite site = new ServedSite(folder)) {
                Visitor visitor = site.visitor;
                Document page = visitor.page("/record?table=customer&key=1");

                assertThat(page.select(".grid td:eq(4)").eachText())
                        .containsExactly("NULL", CITY, CUSTOMER, CUSTOMER + ", " + CITY, CITY);
                assertThat(visitor.page(page.select(".grid td:eq(4) a").attr("href"))
                                .text())
                        .contains(CITY, "Oslo", "Christiania");
            }
        }
    }
}
