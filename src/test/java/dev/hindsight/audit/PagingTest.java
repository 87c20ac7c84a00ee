package dev.hindsight.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.archive.Archive;
import dev.hindsight.cdc.TableName;
import dev.hindsight.cli.Cli;
import dev.hindsight.config.Config;
import dev.hindsight.output.Format;
import dev.hindsight.output.Json;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.Warehouses;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pages and totals are worked out in the warehouse, and must agree with reading the whole answer. */
class PagingTest {
    private static final TableName NAME = TableName.parse("dbo.item");

    private static final int CHANGES = 1500;

    @ParameterizedTest
    @CsvSource({"DUCKDB, true", "POSTGRESQL, true", "DUCKDB, false"})
    void aPageIsThatPartOfTheWholeAnswer(TestEngine engine, boolean masks, @TempDir Path folder) {
        Cli cli = new Cli(folder)
                .write(
                        "hindsight.yaml",
                        "source: {extracts: extracts, time_zone: UTC}\nwarehouse: {url: '"
                                + engine.urlFromTemplate(folder) + "'}\n")
                .write(
                        "mappings/item.yaml",
                        "source: dbo.item\nkey: [id]\nchanged_by: editor\ntypes: {id: int, a: int, b: int}\n")
                .write("extracts/dbo_item_CT.csv", changes(masks));
        cli.run("load").expect(0);

        Config config = Config.read(folder.resolve("hindsight.yaml"), Map.of());
        try (Warehouse warehouse = Warehouses.openForReading(config.warehouse(), Reporter.SILENT)) {
            Audit audit = new Audit(Archive.open(warehouse), config.editors(), ZoneOffset.UTC, notice -> {});
            Period late = new Period(Moment.parse("2026-03-03T00:01"), null);
            for (ChangeQuestion question : List.of(
                    new ChangeQuestion(ChangeMode.ALL, Period.ALL, Narrowing.NONE, null, null),
                    new ChangeQuestion(ChangeMode.ALL, late, new Narrowing(List.of("b"), "E1"), null, null),
                    new ChangeQuestion(ChangeMode.ALL, late, Narrowing.to(List.of("a")), Event.Kind.UPDATE, null))) {
                Audit.Changes changes = audit.changes(NAME, question);
                List<ChangeRow> all = assertPagesAgree(changes.rows());
                Totals totals = changes.totals().get();
                assertThat(totals.changes()).isEqualTo(all.size());
                assertThat(totals.by(Totals.By.COLUMN)).isNotEmpty().allSatisfy(total -> assertThat(all)
                        .filteredOn(change ->
                                change.operation() == 4 && change.changed().contains(total.name()))
                        .hasSize((int) total.changes()));
                assertThat(totals.by(Totals.By.PERSON)).isNotEmpty().allSatisfy(total -> assertThat(all)
                        .filteredOn(change -> Objects.equals(change.changedBy(), total.name()))
                        .hasSize((int) total.changes()));
            }
            assertPagesAgree(audit.find(NAME, "e2", List.of()));
            assertPagesAgree(audit.asOf(NAME, Moment.parse("2026-03-03T00:30"), List.of(), List.of()));
        }
    }

    private static <T> List<T> assertPagesAgree(Answer<T> answer) {
        Fields<T> fields = answer.fields(Format.JSONL);
        Function<T, String> text = item -> Json.of(Arrays.asList(fields.of(item)));
        List<T> all = new ArrayList<>();
        answer.forEach(all::add);
        assertThat(all).hasSizeGreaterThan(50);
        for (int skipped : List.of(0, all.size() * 9 / 10, all.size() - 7, all.size())) {
            int size = all.size() / 12;
            Answer.Page<T> page = answer.page(skipped, size);
            assertThat(page.total()).isEqualTo(all.size());
            assertThat(page.items().stream().map(text))
                    .containsExactlyElementsOf(
                            all.stream().skip(skipped).limit(size).map(text).toList());
        }
        return all;
    }

    private static String changes(boolean masks) {
        Random random = new Random(1);
        Map<Integer, int[]> rows = new HashMap<>();
        StringBuilder file = new StringBuilder(
                "__$start_lsn,tran_end_time,__$operation," + (masks ? "__$update_mask," : "") + "id,a,b,editor\n");
        for (int i = 1; i <= CHANGES; i++) {
            int id = random.nextInt(150);
            int[] old = rows.get(id);
            int[] now = old == null ? new int[3] : old.clone();
            now[random.nextInt(2)] = i;
            now[2] = random.nextInt(3);
            int mask = old == null
                    ? 15
                    : IntStream.range(0, 3)
                            .map(c -> old[c] == now[c] ? 0 : 2 << c)
                            .sum();
            String start = "0x%020X,%s:00,"
                    .formatted(i, LocalDateTime.of(2026, 3, 3, 0, 0).plusMinutes(i / 60));
            BiConsumer<Integer, int[]> add = (operation, values) -> file.append(start + operation + ","
                    + (masks ? "0x%02X,".formatted(operation > 2 ? mask : 15) : "")
                    + "%d,%d,%d,e%d\n".formatted(id, values[0], values[1], values[2]));
            if (old != null && random.nextInt(25) == 0) {
                add.accept(1, rows.remove(id));
                continue;
            }
            if (old != null) {
                add.accept(3, old);
            }
            add.accept(old == null ? 2 : 4, now);
            rows.put(id, now);
        }
        return file.toString();
    }
}
