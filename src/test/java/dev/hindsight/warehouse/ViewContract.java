package dev.hindsight.warehouse;

import static dev.hindsight.warehouse.Fixtures.alias;
import static dev.hindsight.warehouse.Fixtures.commit;
import static dev.hindsight.warehouse.Fixtures.fill;
import static dev.hindsight.warehouse.Fixtures.replace;
import static dev.hindsight.warehouse.Fixtures.reshaped;
import static dev.hindsight.warehouse.Fixtures.row;
import static dev.hindsight.warehouse.Fixtures.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.TableDefinition.Role;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Users' views keep working, or are named before anything breaks them. */
abstract class ViewContract {
    private final Bench bench;
    private final TableDefinition table;
    private final String ours;
    private final String direct;
    private final String indirect;

    /** A dimension with our view of it, and a user's view of each. */
    ViewContract(Bench bench) {
        this.bench = bench;
        table = bench.table(Role.DIMENSION, "city nvarchar(20)", "score int", "spare int");
        ours = table.name() + "_current";
        direct = table.name() + "_cities";
        indirect = table.name() + "_scores";
        fill(bench.writer(), table, row(1L, "Oslo", 5L, 0L));
        commit(bench.writer(), () -> defineOurs(table));
        bench.asUser("create view " + direct + " as select city from " + table.name());
        bench.asUser("create view " + indirect + " as select score from " + ours);
    }

    @Test
    void viewsSurviveAReplacementWithOtherColumns() {
        TableDefinition next = reshaped(table, "added bit", "score int", "city nvarchar(20)");
        replace(bench.writer(), next, () -> defineOurs(next), row(1L, true, 6L, "Bergen"));
        assertThat(bench.writer().exists(ours)).isTrue();
        assertUsersSee("Bergen", "6");
    }

    @Test
    void viewsSurviveWidenedAndAddedColumns() {
        TableDefinition next = reshaped(table, "city nvarchar(40)", "score bigint", "spare int", "added bit");
        commit(bench.writer(), () -> {
            bench.writer().define(next);
            defineOurs(next);
        });
        fill(bench.writer(), next, row(1L, "Oslo", 7L, 0L, true));
        assertUsersSee("Oslo", "7");
    }

    @Test
    void theViewsThatNeedAColumnAreFound() {
        assertThat(needing("city")).containsExactly(direct);
        assertThat(needing("score")).containsExactly(indirect);
        assertThat(needing("spare")).isEmpty();
        assertThat(needing()).isEmpty();
    }

    @Test
    void aReplacementThatWouldBreakAViewNamesItAndChangesNothing() {
        TableDefinition next = reshaped(table, "score int");
        assertThatThrownBy(() -> replace(bench.writer(), next, () -> defineOurs(next), row(1L, 6L)))
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.status()).isEqualTo(ExitStatus.BAD_INPUT))
                .hasMessageContaining(direct);
        assertUsersSee("Oslo", "5");
    }

    @Test
    void aTableIsDroppedWithItsViewsOnceNoOtherNeedsThemAndItsNameIsFreeAgain() {
        List<String> relations = List.of(table.name(), ours);
        assertThat(relations.stream().filter(bench.writer()::isView)).containsExactly(ours);
        String counting = table.name() + "_count";
        bench.asUser("create view " + counting + " as select count(*) as n from " + ours);
        assertThat(bench.writer().viewsOn(relations))
                .map(name -> name.substring(name.lastIndexOf('.') + 1))
                .containsExactly(direct, counting, indirect);
        List.of(direct, counting, indirect).forEach(view -> bench.asUser("drop view " + view));
        Warehouse warehouse = bench.writer();
        assertThat(warehouse.viewsOn(relations)).isEmpty();

        warehouse.drop(relations);
        warehouse.drop(relations);
        assertThat(relations).noneMatch(warehouse::exists);
        fill(warehouse, table, row(2L, "Lima", 1L, 0L));
        assertThat(bench.readAsUser("select city from " + table.name())).containsExactly("Lima");
    }

    private void defineOurs(TableDefinition shape) {
        bench.writer().view(ours, select(alias(bench.writer(), shape), shape));
    }

    private List<String> needing(String... columns) {
        return bench.writer().viewsNeeding(table.name(), List.of(ours), Set.of(columns)).stream()
                .map(name -> name.substring(name.lastIndexOf('.') + 1))
                .toList();
    }

    private void assertUsersSee(String city, String score) {
        assertThat(bench.readAsUser("select city from " + direct)).containsExactly(city);
        assertThat(bench.readAsUser("select score from " + indirect)).containsExactly(score);
    }
}
