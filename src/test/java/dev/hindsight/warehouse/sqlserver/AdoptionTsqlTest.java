package dev.hindsight.warehouse.sqlserver;

import dev.hindsight.cli.Cli;
import dev.hindsight.dimension.Towns;
import dev.hindsight.standin.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdoptionTsqlTest {
    @Test
    void everyStatementOfAnAdoptionAndOfItsErasureAndRestoreIsTsql(@TempDir Path folder) throws IOException {
        String adopt =
                "adopt dim_customer --file old.csv --surrogate-key k --valid-from f --valid-to t --cutover position";
        try (Towns towns = new Towns(Towns.startServer(), new Cli(folder))) {
            towns.cli()
                    .write("old.csv", "k,id,city,f,t\n7,1,Oslo,2019-01-01,NULL\n")
                    .write(
                            "restored.yaml",
                            "source: { extracts: none, time_zone: UTC }\nwarehouse: { url: 'mirror:restored' }\n")
                    .write(
                            "hindsight.yaml",
                            "source: { url: '%s', user: %s, password: '%s' }\nwarehouse: { url: 'mirror:warehouse' }\n"
                                    .formatted(towns.server().url(), StandIn.USER, StandIn.PASSWORD));
            towns.map(Towns.JOIN + Towns.CITY_NAME);
            for (String command : List.of(
                    "load --archive-only",
                    adopt + " --yes",
                    "erase geo.city 1 --columns name --reason request --yes",
                    "history dbo.customer 1",
                    adopt + " --replace",
                    "backup backup",
                    "restore backup -c restored.yaml")) {
                towns.run(command).expect(0);
            }
        }
        String script =
                Files.readString(folder.resolve("warehouse.sql")) + Files.readString(folder.resolve("restored.sql"));
        GeneratedTsqlTest.assertTsql(List.of(script.split(MirrorEngine.SEPARATOR)));
    }
}
