package dev.hindsight.warehouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.report.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WriteQueueTest {
    private static final int WRITES = 300;

    private final List<Integer> written = new ArrayList<>();

    private void writeAll(int failing) {
        try (WriteQueue queue = new WriteQueue(16)) {
            IntStream.range(0, WRITES).forEach(number -> queue.add(() -> write(number, failing), 1));
            queue.drain();
        }
    }

    private void write(int number, int failing) {
        if (number == failing) {
            throw Failure.tryAgain("The disk is full.", null);
        }
        written.add(number);
    }

    @Test
    void writesRunInOrder() {
        writeAll(-1);
        assertThat(written).isEqualTo(IntStream.range(0, WRITES).boxed().toList());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, WRITES - 20, WRITES - 1})
    void aFailureReachesTheCaller(int failing) {
        assertThatThrownBy(() -> writeAll(failing)).isInstanceOf(Failure.class).hasMessage("The disk is full.");
    }
}
