package dev.hindsight.erase;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.auditor.Auditor;
import dev.hindsight.auditor.JdbcTables;
import dev.hindsight.cli.Cli;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Loads one random life into two warehouses, and erases now and then in one. It must end as the other does, without the
 * emails of exactly the erased records. {@code -Dhindsight.seeds=200} lives more lives.
 */
class RandomKeyChangesTest {
    private static final int LOADS = 4;

    private final Set<Integer> erased = new TreeSet<>();
    private final List<String> heads = new ArrayList<>();

    static IntStream seeds() {
        int first = Integer.getInteger("hindsight.seed", 1);
        return IntStream.range(first, first + Integer.getInteger("hindsight.seeds", 1));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anErasureFollowsItsRecordAndNoOther(int seed, @TempDir Path folder) throws IOException, SQLException {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        MovingRecords source = new MovingRecords(random);
        String url = TestEngine.DUCKDB.urlFromTemplate(Files.createDirectory(folder.resolve("erasing")));
        String otherUrl = TestEngine.DUCKDB.urlFromTemplate(Files.createDirectory(folder.resolve("whole")));
        Cli erasing = start(folder.resolve("erasing"), url);
        Cli whole = start(folder.resolve("whole"), otherUrl);
        try {
            live(source, random, erasing, whole);
            whole.run("load", "--repair").expect(0);
            String archive = "select concat_ws(' ', _row, _operation, code, login, '\"' || coalesce(email, '') || '\"')"
                    + " from archive_dbo_customer order by _row";
            assertSameButErased(TestEngine.column(url, archive), TestEngine.column(otherUrl, archive), "\"\"");
            assertSameButErased(export(erasing, "dim_customer"), export(whole, "dim_customer"), "null");
            if (source.handedAKeyOverAmong(erased)) {
                // The note of a change under the table's key opens a version under any other key too.
                String versions = "select surrogate_key from by_login";
                assertThat(TestEngine.column(url, versions)).containsAll(TestEngine.column(otherUrl, versions));
            } else {
                assertSameButErased(export(erasing, "by_login"), export(whole, "by_login"), "null");
            }
            erasing.run("verify", "--head", heads.get(0)).expect(0);
            assertThat(heads).allMatch(Auditor.check(JdbcTables.read(url)::get)::confirms);
        } catch (AssertionError e) {
            throw new AssertionError(
                    e.getMessage() + "\nSeed " + seed + ", erased " + erased + ":\n" + String.join("\n", source.story),
                    e);
        }
    }

    private static Cli start(Path folder, String url) {
        return Exports.configured(new Cli(folder), url)
                .write(
                        "mappings/login.yaml",
                        "source: dbo.customer\nkey: [login]\ndimension: by_login\ncolumns: { email: 2 }\n");
    }

    private void live(MovingRecords source, Random random, Cli erasing, Cli whole) {
        Exports exports = new Exports();
        for (int load = 1; load <= LOADS; load++) {
            boolean gap = load > 1 && random.nextInt(3) == 0;
            if (gap) {
                source.changeUnseen();
                exports.cleanUp();
            }
            do {
                IntStream.range(0, 3 + random.nextInt(6)).forEach(i -> exports.commit(source.transaction()));
            } while (source.snapshot().isEmpty());
            exports.save(source.snapshot(), erasing, whole);
            heads.add(erasing.run("load", "--repair", "--format", "jsonl")
                    .expect(0)
                    .rows()
                    .get(0)
                    .required("head")
                    .asText());
            if (load == 1 || random.nextInt(3) == 0) {
                List<String> keys = Stream.generate(source::someKey)
                        .limit(1 + random.nextInt(3))
                        .toList();
                source.story.add("erase " + keys);
                keys.forEach(key -> erased.addAll(source.namedBy(key)));
                erasing.write("keys.txt", String.join("\n", keys))
                        .run("erase dbo.customer --keys keys.txt --columns email --reason request --yes".split(" "))
                        .expect(0);
            }
        }
    }

    private static List<String> export(Cli cli, String dimension) {
        return cli.run("export", dimension, "--format", "jsonl")
                .expect(0)
                .out()
                .lines()
                .toList();
    }

    private void assertSameButErased(List<String> rows, List<String> whole, String blank) {
        List<String> expected =
                whole.stream().map(row -> withoutErased(row, blank)).toList();
        assertThat(rows.stream().filter(row -> !expected.contains(row)))
                .isEqualTo(expected.stream().filter(row -> !rows.contains(row)).toList());
        assertThat(rows).hasSameSizeAs(expected);
    }

    private String withoutErased(String text, String blank) {
        return erased.stream()
                .map(record -> "\"r" + record + "v\\d+@\"")
                .reduce(text, (rest, email) -> rest.replaceAll(email, blank));
    }
}
