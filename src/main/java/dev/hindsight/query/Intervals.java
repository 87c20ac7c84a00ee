package dev.hindsight.query;

import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import java.util.List;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.Table;

/** The staged {@link Timeline#intervals} of every input, and the values in them. */
record Intervals(List<InputStates> states, List<Table<?>> tables) {
    static Intervals stage(Timeline timeline, List<InputStates> states) {
        return new Intervals(
                states, states.stream().<Table<?>>map(timeline::intervals).toList());
    }

    Alias alias(int input) {
        return Alias.of(tables.get(input), "in" + input);
    }

    /** Spans, with the state that each has of these inputs. */
    Table<?> joinedTo(Alias spans, Stream<Integer> inputs) {
        Table<?> joined = spans.table();
        for (int input : inputs.distinct().sorted().toList()) {
            Alias own = alias(input);
            joined = joined.leftJoin(own.table()).on(own.get(States.STEP).eq(spans.get(Spans.step(input))));
        }
        return joined;
    }

    int placeOf(Read read) {
        return states.get(read.input()).input().placeOf(read);
    }

    /** As the columns of {@link dev.hindsight.archive.layout.ExactParts}. */
    List<Field<?>> parts(Read read) {
        return alias(read.input()).all(states.get(read.input()).valueNames(placeOf(read)));
    }

    Field<?> value(Read read) {
        return parts(read).get(0);
    }
}
