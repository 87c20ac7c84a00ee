package dev.hindsight.warehouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.report.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WriteBehindTest {
    private static final int ROWS = 300;
    private static final String WIDE = "x".repeat(100_000);

    private final List<Object> events = new ArrayList<>();
    private int failingRow = -1;

    private final RowWriter target = new RowWriter() {
        @Override
        public void write(@Nullable Object[] row) {
            if (row[0].equals(failingRow)) {
                throw Failure.tryAgain("The disk is full.", null);
            }
            events.add(row[0]);
        }

        @Override
        public void finish() {
            events.add("finished");
        }

        @Override
        public void close() {
            events.add("closed");
        }
    };

    private void writeAll() {
        try (RowWriter writer = new WriteBehind(target)) {
            IntStream.range(0, ROWS).forEach(number -> writer.write(new Object[] {number, WIDE}));
            writer.finish();
        }
    }

    @Test
    void everyRowArrivesInOrderBeforeTheFinish() {
        writeAll();

        assertThat(events)
                .containsExactlyElementsOf(
                        Stream.<Object>concat(IntStream.range(0, ROWS).boxed(), Stream.of("finished", "closed"))
                                .toList());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, ROWS - 20, ROWS - 1})
    void aFailureReachesTheCallerAndNothingIsFinished(int row) {
        failingRow = row;

        assertThatThrownBy(this::writeAll).isInstanceOf(Failure.class).hasMessage("The disk is full.");
        assertThat(events).doesNotContain("finished").endsWith("closed");
    }
}
