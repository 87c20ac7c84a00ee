package dev.hindsight.live;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.standin.Faults.Fault;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A source that fails in the middle of a batch. Every change must still be archived once. */
class SourceFaultTest extends LiveLoads {
    private static final int TRANSACTIONS = 4;
    private static final int ROWS_EACH = 3;

    private final List<String> undisturbed = new ArrayList<>(List.of("change 2 1", "change 2 2"));

    @BeforeEach
    void writeABacklog() {
        loadTwoCustomers();
        for (int i = 1; i <= TRANSACTIONS; i++) {
            int n = i;
            server.commit(tx -> tx.update(CUSTOMER, 1, "city", "c" + n).insert(CUSTOMER, 10 + n, "Riga"));
            undisturbed.addAll(List.of("change 3 1", "change 4 1", "change 2 " + (10 + n)));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"cut", "deadlock"})
    void aBatchStartsOver(String trouble) {
        Fault midUpdate = server.faults().afterRows(ROWS_EACH + 1, CHANGES);
        Fault fault = (trouble.equals("cut") ? midUpdate.cutConnection() : midUpdate.fail(1205)).times(2);

        JsonNode summary = loader.load("--format", "jsonl").expect(0).rows().get(0);

        assertThat(fault.fired()).isEqualTo(2);
        assertThat(summary.required("rows_archived").asInt()).isEqualTo(TRANSACTIONS * ROWS_EACH);
        assertUndisturbed();
    }

    @Test
    void aLoadThatFailsKeepsItsWholeWindowsAndTheNextGoesOn() {
        windowsOf(ROWS_EACH + 1);
        // Each window's end is one row from the change table as well.
        Fault fault = server.faults()
                .afterRows(1 + 2 * ROWS_EACH + 1 + ROWS_EACH + 1, CHANGES)
                .fail(823);

        assertThat(loader.load().expect(1).err()).contains("error 823", CUSTOMER);
        assertThat(fault.fired()).isOne();
        assertThat(archived()).isEqualTo(undisturbed.subList(0, 2 + 2 * ROWS_EACH));

        loader.load().expect(0);
        assertUndisturbed();
    }

    private void assertUndisturbed() {
        assertThat(archived()).isEqualTo(undisturbed);
        assertThat(versions())
                .hasSize(2 + 2 * TRANSACTIONS)
                .doesNotHaveDuplicates()
                .contains("1 c" + TRANSACTIONS + " update..");
    }
}
