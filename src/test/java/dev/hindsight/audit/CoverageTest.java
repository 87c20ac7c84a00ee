package dev.hindsight.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import dev.hindsight.standin.StandIn;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Answers near gaps, restores, the archive's two ends and clocks that step back. */
class CoverageTest extends Audited {
    @BeforeEach
    void createTable() {
        server.createTable(ITEM, "id int primary key, city nvarchar(20)");
    }

    private String move(String time, String city) {
        return server.commit(tx -> tx.at("2026-03-03T" + time).update(ITEM, 1, "city", city));
    }

    @Test
    void onlyAnAnswerThatTouchesAGapSaysSo() {
        server.enable(ITEM);
        String first = server.commit(tx -> tx.at("2026-03-03T09:00").insert(ITEM, 1, "Oslo"));
        load();
        String lost = move("12:00", "Bergen");
        String low = move("14:00", "Bodø");
        move("15:00", "Molde");
        server.cleanup(low);
        run("load --repair").expect(0);

        Cli.Result history = ask("history item 1");
        assertThat(pick(history, "event after/city"))
                .containsExactly("insert Oslo", "repair Bergen", "update Bodø", "update Molde");
        assertThat(history.err()).contains("gap", low);
        assertThat(ask("changes item", "row/city")).containsExactly("Oslo", "Bodø", "Molde");
        assertThat(ask("transaction " + low, "event")).containsExactly("update");
        for (String touching : List.of(
                "as-of item " + lost,
                "as-of item 2026-03-03T13:00",
                "diff item " + first + " " + low,
                "changes item",
                "transaction " + lost,
                "ddl")) {
            assertThat(ask(touching).err()).as(touching).contains("gap");
        }
        for (String clear : List.of(
                "as-of item " + first,
                "as-of item " + low,
                "history item 1 --to " + first,
                "changes item --from 2026-03-03T14:30")) {
            assertThat(ask(clear).err()).as(clear).isEmpty();
        }
    }

    @Test
    void theSnapshotOfARepairDoesNotVouchForTheTimeBeforeTheGap() {
        server.commit(tx -> tx.insert(ITEM, 1, "Oslo").insert(ITEM, 2, "Bern"));
        server.enable(ITEM);
        String first = move("10:00", "Bergen");
        run("load --no-snapshot").expect(0);
        move("12:00", "Bodø");
        String low = move("14:00", "Molde");
        server.cleanup(low);
        run("load --repair").expect(0);

        assertThat(ask("as-of item " + first).err()).contains("no snapshot");
        assertThat(ask("as-of item " + low).err()).isEmpty();
    }

    @Test
    void anLsnThatARestoreRepeatedMeansTheLatest() {
        server.enable(ITEM);
        server.commit(tx -> tx.at("2026-03-03T09:00").insert(ITEM, 1, "Oslo"));
        StandIn.Backup backup = server.backup();
        String repeated = move("10:00", "Bergen");
        List.of("10:10", "10:20", "10:30", "10:40").forEach(time -> move(time, time));
        String abandoned = move("11:00", "Bodø");
        load();
        server.restore(backup);
        assertThat(move("13:00", "Riga")).isEqualTo(repeated);
        run("load --repair").expect(0);

        assertThat(ask("as-of item " + repeated, "city")).containsExactly("Riga");
        assertThat(ask("as-of item 2026-03-03T10:05", "city")).containsExactly("Bergen");
        Cli.Result undone = ask("as-of item " + abandoned);
        assertThat(pick(undone, "city")).containsExactly("Bodø");
        assertThat(undone.err()).contains("restored");
        assertThat(ask("history item 1").err()).contains("gap", "restored");
        assertThat(ask("diff item " + abandoned + " " + repeated, "before/city after/city"))
                .containsExactly("Bodø Riga");
        assertThat(ask("transaction " + abandoned).err()).contains("may have undone");
    }

    @Test
    void withNoSnapshotABeforeImageShowsWhatWasThereFirst() {
        server.commit(tx -> tx.insert(ITEM, 1, "Oslo").insert(ITEM, 2, "Bern"));
        server.enable(ITEM);
        move("10:00", "Bergen");
        run("load --no-snapshot").expect(0);

        assertThat(ask("history item 1", "event lsn after/city")).hasSize(2).startsWith("initial null Oslo");
        Cli.Result early = ask("as-of item 2001-01-01");
        assertThat(pick(early, "id city")).containsExactly("1 Oslo");
        assertThat(early.err()).contains("before the archive began", "no snapshot");
        assertThat(ask("as-of item 2999-01-01").err()).contains("has only reached");

        load();
        assertThat(ask("as-of item 2001-01-01", "id city"))
                .as("a late snapshot is older than all")
                .containsExactly("1 Oslo", "2 Bern");
    }

    @Test
    void aClockThatStepsBackShowsNoStateThatNeverWas() {
        server.enable(ITEM);
        server.commit(tx -> tx.at("2026-03-03T09:00").insert(ITEM, 1, "Oslo"));
        move("10:00:30", "Bergen");
        server.commit(tx -> tx.at("2026-03-03T10:00:10").insert(ITEM, 2, "Bern"));
        load();

        Cli.Result between = ask("as-of item 2026-03-03T10:00:20");
        assertThat(pick(between, "city")).containsExactly("Oslo");
        assertThat(between.err()).contains("step back");
        assertThat(ask("as-of item 2026-03-03T10:00:30", "city")).containsExactly("Bergen", "Bern");
    }
}
