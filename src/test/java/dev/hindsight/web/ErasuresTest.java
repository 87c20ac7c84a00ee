package dev.hindsight.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.verify.Customers;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ErasuresTest {
    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void aTableShowsEachCommandOnceAndARecordItsOwnErasures(TestEngine engine, @TempDir Path folder)
            throws IOException {
        try (Customers shop = new Customers(folder, engine, "id int primary key, age int, pin int")) {
            shop.server.commit(
                    tx -> IntStream.rangeClosed(1, 8).forEach(id -> tx.insert(Customers.TABLE, id, 40, 1234)));
            shop.cli.write("mappings/customer.yaml", "source: dbo.customer\n").write("keys", "1\n2\n3\n4\n5\n6\n7\n");
            shop.load();
            shop.cli
                    .run("erase customer --keys keys --columns age --reason May --yes".split(" "))
                    .expect(0);
            shop.cli
                    .run("erase customer --all-keys --columns pin --reason oops --yes".split(" "))
                    .expect(0);
            try (ServedSite site = new ServedSite(folder)) {
                Visitor visitor = site.visitor;
                assertThat(visitor.page("/table?table=customer")
                                .select(".banner.erasure")
                                .eachText())
                        .satisfiesExactly(
                                file -> assertThat(file).contains("age of id = 1 and", "and 2 more keys", "May"),
                                all -> assertThat(all).contains("pin of all keys"));
                assertThat(visitor.page("/record?table=customer&key=7")
                                .select(".banner.erasure")
                                .eachText())
                        .satisfiesExactly(own -> assertThat(own).contains("age of id", "7, at"), all -> assertThat(all)
                                .contains("pin of all keys"));
            }
        }
    }
}
