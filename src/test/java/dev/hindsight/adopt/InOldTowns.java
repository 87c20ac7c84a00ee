package dev.hindsight.adopt;

import dev.hindsight.cli.Cli;
import dev.hindsight.dimension.Towns;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** The {@link Towns}, archived, and an old dimension of their customers. */
abstract class InOldTowns {
    static final String ADOPT = "adopt dim_customer --surrogate-key CustomerKey --valid-from StartDate"
            + " --valid-to EndDate --column id=CustomerID";
    static final String HEADER = "CustomerKey,CustomerID,City,Credit,StartDate,EndDate\n";
    static final String COLUMNS = Towns.JOIN + Towns.CITY_NAME + "  credit: 2\n";

    @TempDir
    Path folder;

    Towns towns;
    String url;

    void start(TestEngine engine, String mapping) {
        StandIn server = Towns.startServer();
        url = engine.urlFromTemplate(folder);
        towns = new Towns(server, new Cli(folder));
        configure("");
        towns.map(mapping).run("load --archive-only").expect(0);
    }

    void configure(String sourceSettings) {
        towns.cli()
                .write(
                        "hindsight.yaml",
                        "source: { url: '%s', user: %s, password: '%s'%s }\nwarehouse: { url: '%s' }\n"
                                .formatted(towns.server().url(), StandIn.USER, StandIn.PASSWORD, sourceSettings, url));
    }

    /** Adopts from a file with this text. */
    Cli.Result adopt(String file, String options) {
        towns.cli().write("old.csv", file);
        return towns.run(ADOPT + " --file old.csv " + options);
    }

    List<String> column(String query) {
        return TestEngine.column(url, query);
    }

    @AfterEach
    void stop() {
        towns.close();
    }
}
