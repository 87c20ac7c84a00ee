package dev.hindsight.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import dev.hindsight.standin.StandIn;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Answers that are right, and that would mislead without a word about them. */
class MisleadingTest extends Audited {
    private String moved;

    @BeforeEach
    void live() {
        server.createTable(ITEM, "id int primary key, city nvarchar(max)");
        server.enable(ITEM);
        server.commit(tx -> tx.at("2026-03-03T09:00").insert(ITEM, 1, "Oslo"));
        moved = server.commit(tx -> tx.at("2026-03-03T23:30").update(ITEM, 1, "city", "Bergen"));
        server.commit(tx -> tx.at("2026-03-05T09:00").insert(ITEM, 2, "Bern"));
        load();
    }

    @Test
    void aDayAloneStillMeansItsStartAndSaysSo() {
        Cli.Result changes = ask("changes item --to 2026-03-05");
        assertThat(pick(changes, "row/city")).containsExactly("Oslo", "Bergen");
        assertThat(changes.err()).contains("not in this answer", "2026-03-05 23:59:59.999 UTC");
        assertThat(ask("changes item --from 2026-03-04 --to 2026-03-05T00:00").err())
                .isEmpty();
        assertThat(run("as-of item 2026-03-04T01:00+01:00").err()).isEqualTo("Just after 2026-03-04 00:00:00 UTC.\n");
    }

    @Test
    void aZoneReadsMomentsAndSpellsCommitTimes() {
        Cli.Result tokyo = ask("changes item --from 2026-03-04 --to 2026-03-04T12:00 --time-zone Asia/Tokyo");
        assertThat(pick(tokyo, "lsn")).containsExactly(moved);
        assertThat(pick(tokyo, "commit_time")).containsExactly("2026-03-04T08:30:00+09:00");
        assertThat(tokyo.err()).contains("From 2026-03-04 00:00:00 +09:00 to 2026-03-04 12:00:00 +09:00");
        assertThat(run("as-of item 2026-10-25T02:30 --time-zone Europe/Berlin")
                        .expect(2)
                        .err())
                .contains("twice");
    }

    @Test
    void aDifferenceSaysWhenItRunsBackwardsOrItsKeyNeverExisted() {
        Cli.Result backwards = ask("diff item 2026-03-05T12:00 2026-03-04T12:00");
        assertThat(pick(backwards, "event")).containsExactly("delete");
        assertThat(backwards.err()).contains("runs backwards");
        assertThat(ask("diff item 2026-03-04T10:00 2026-03-04T12:00 --key 9").err())
                .contains("no row with id = 9");
        assertThat(ask("diff item 2026-03-04T10:00 2026-03-04T12:00 --key 2").err())
                .isEmpty();
    }

    @Test
    void adviceAboutAKeyCanBeFollowed() {
        assertThat(run("history item x").expect(2).err())
                .contains("as in 1234,")
                .doesNotContain("export");
        assertThat(project.cli().run("history", "item", "").expect(2).err()).contains("needs a value");
        assertThat(run("history item 1 2").expect(2).err()).contains("in quotes");
    }

    @Test
    void theTerminalTellsALineBreakFromItsEscapeAndSaysWhereLongValuesDiffer() {
        server.commit(tx -> tx.insert(ITEM, 3, "a\nb").update(ITEM, 3, "city", "a\\nb"));
        server.commit(tx -> tx.update(ITEM, 3, "city", "x".repeat(5000) + "1"));
        server.commit(tx -> tx.update(ITEM, 3, "city", "x".repeat(5000) + "2"));
        load();

        assertThat(run("history item 3").out()).contains("\"a\\nb\" -> a\\nb", "first differ after 5,000 characters");
    }

    @Test
    void aNewColumnWasNotCapturedAndItsRepairIsNoTransaction() {
        server.addColumn(ITEM, "tier varchar(10)");
        server.commit(tx -> tx.update(ITEM, 1, "tier", "basic"));
        server.enable(ITEM, "item_v2");
        server.commit(tx -> tx.update(ITEM, 2, "tier", "gold"));
        load();

        assertThat(run("history item 1").out()).contains("(not captured) -> basic");
        assertThat(run("history item 2").out()).as("it was NULL, and captured").contains("NULL -> gold");
        assertThat(ask("changes item --kind repair", "row/id row/tier")).containsExactly("1 basic");
        Cli.Result repair =
                run("transaction " + ask("changes item --kind repair", "lsn").get(0));
        assertThat(repair.out()).startsWith("Repair").doesNotContain("Committed");
        assertThat(repair.err()).contains("no transaction of the source's");
    }

    @Test
    void afterARestoreEveryEarlierAnswerSaysSoAndBothUsesOfAnLsnOpen() {
        StandIn.Backup backup = server.backup();
        String repeated = server.commit(tx -> tx.at("2026-03-06T09:00").update(ITEM, 1, "city", "Undone"));
        IntStream.range(10, 16)
                .forEach(hour ->
                        server.commit(tx -> tx.at("2026-03-06T" + hour + ":00").update(ITEM, 2, "city", "" + hour)));
        load();
        server.restore(backup);
        assertThat(server.commit(tx -> tx.at("2026-03-07T09:00").update(ITEM, 1, "city", "Riga")))
                .isEqualTo(repeated);
        run("load --repair").expect(0);
        String later = server.commit(tx -> tx.at("2026-03-08T09:00").update(ITEM, 1, "city", "Lima"));
        load();

        Cli.Result undone = run("as-of item 2026-03-06T11:00");
        assertThat(undone.out()).contains("Undone");
        assertThat(undone.err()).contains("may have undone").doesNotContain("a repair at");
        assertThat(run("as-of item " + later).err()).contains("a repair at").doesNotContain("may have undone");
        assertThat(ask("history item 1").err()).contains("more than once");

        Cli.Result latest = ask("transaction " + later);
        assertThat(pick(latest, "after/city")).containsExactly("Lima");
        assertThat(latest.err()).contains("several transactions", "--at");
        Cli.Result earlier = ask("transaction " + later + " --at 2026-03-06T12:00");
        assertThat(pick(earlier, "after/id")).containsExactly("2");
        assertThat(earlier.err()).contains("an earlier one", "may have undone it");
    }
}
