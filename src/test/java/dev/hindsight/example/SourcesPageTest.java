package dev.hindsight.example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import dev.hindsight.cli.PageQuery;
import dev.hindsight.example.Terminal.Block;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Follows docs/sources.md from top to bottom. The north has the shop's first day, and the south its first two. */
class SourcesPageTest {
    private static final String PAGES_DATABASE = "jdbc:postgresql://localhost/dw";
    private static final String SOUTHS_EMAIL = "orders@alder.example.com";

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void twoTenantsKeepApartAndAreReadAsOne(TestEngine engine) throws Exception {
        String url = engine.freshUrl(folder);
        copyExports("north", "2026-03-02");
        copyExports("south", "2026-03-02", "2026-03-03");
        Cli cli = new Cli(folder);
        for (String mapping : List.of("mappings/customer.yaml", "mappings/product.yaml", "mappings/orders.yaml")) {
            cli.write(mapping, Files.readString(Path.of(mapping)));
        }

        follow(cli, url);

        assertThat(TestEngine.column(
                        url,
                        "select distinct tenant || ' ' || coalesce(email, 'erased') from all_customers where id = 1"))
                .containsExactlyInAnyOrder("north alder@example.com", "south erased");
        assertThat(TestEngine.column(url, "select surrogate_key from all_customers"))
                .contains("-1")
                .doesNotHaveDuplicates();
        assertThat(TestEngine.column(
                        url,
                        "select count(*) from all_orders o join all_customers c"
                                + " on c.surrogate_key = o.customer_key and c.tenant = o.tenant"))
                .isEqualTo(TestEngine.column(url, "select count(*) from all_orders"));
        if (engine == TestEngine.DUCKDB) {
            assertThat(Files.readString(Path.of(url.replace("jdbc:duckdb:", "")), StandardCharsets.ISO_8859_1))
                    .contains("alder@example.com")
                    .doesNotContain(SOUTHS_EMAIL);
        }
        assertThatATableInAThirdSchemaHasOneOwner(cli, url);
        if (engine == TestEngine.POSTGRESQL) {
            assertThatATableMadeDuringTheBuildIsKept(cli, url);
        }
    }

    private void follow(Cli cli, String url) throws Exception {
        Terminal terminal = new Terminal(folder, url);
        List<Block> blocks = Terminal.blocks(Path.of("docs/sources.md"));
        for (int i = 0; i < blocks.size(); i++) {
            String text = blocks.get(i).text().replace(PAGES_DATABASE, url);
            switch (blocks.get(i).language()) {
                case "sh" -> terminal.type(text);
                case "yaml" -> cli.write(text.substring("# ".length(), text.indexOf('\n')), text);
                case "sql" -> {
                    if (text.startsWith("select")) {
                        PageQuery.assertGives(url, text, blocks.get(++i).text());
                    } else {
                        TestEngine.execute(url, text);
                    }
                }
                default -> throw new AssertionError("nothing checks " + text);
            }
        }
    }

    private static void assertThatATableInAThirdSchemaHasOneOwner(Cli cli, String url) {
        cli.write("mappings/shared.yaml", "{ source: dbo.customer, dimension: Dimension.Customer, names: exact }");
        cli.run("load", "-c", "north.yaml").expect(0);

        assertThat(cli.run("load", "-c", "south.yaml").expect(2).err())
                .contains("already has a table or view named Dimension.Customer");
        assertThat(TestEngine.column(url, "select min(surrogate_key) from \"Dimension\".\"Customer\""))
                .containsExactly("100000000");
    }

    /** A trigger stands in for the other tenant's load. It fires as the new keys are sealed, before the dimension's commit. */
    private static void assertThatATableMadeDuringTheBuildIsKept(Cli cli, String url) {
        TestEngine.execute(
                url,
                """
                create function rival() returns trigger language plpgsql as
                $$ begin create table if not exists public.late as select 7 as n; return null; end $$;
                create trigger rival after insert on south.hindsight_seals execute function rival()""");
        cli.write("mappings/shared.yaml", "{ source: dbo.customer, dimension: public.late, names: exact }");

        assertThat(cli.run("load", "-c", "south.yaml").expect(2).err()).contains("while this one was being built");
        assertThat(TestEngine.column(url, "select n from public.late")).containsExactly("7");
    }

    private void copyExports(String tenant, String... days) throws IOException {
        for (String day : days) {
            PathUtils.copyDirectory(
                    Path.of("example/extracts", day),
                    Files.createDirectories(
                            folder.resolve("exports").resolve(tenant).resolve(day)));
        }
    }
}
