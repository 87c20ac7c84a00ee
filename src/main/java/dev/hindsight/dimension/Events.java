package dev.hindsight.dimension;

import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import java.util.List;
import java.util.function.Supplier;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.WindowSpecification;
import org.jooq.impl.DSL;

/** What the rules read: each key's states in order, with the columns that {@link States} names and those named here. */
sealed interface Events permits TableEvents, QueryEvents {
    /** A {@link States#KIND}: a stored version that stands for all that came before a batch, or an adopted one. */
    Field<Long> SEED = DSL.inline(0L);

    String SEED_VERSION = "seed_version";
    String SEED_OPENED_BY = "seed_opened_by";

    List<String> keyNames();

    /** The columns of an attribute's value and its exact parts. */
    List<String> valueNames(Attribute attribute);

    /** Whether an attribute changed between the window's previous event and this one. */
    Condition differs(Attribute attribute, Alias event, Supplier<WindowSpecification> window);

    /** A flag for whether the event has a value for the attribute. Attributes that always have one share it. */
    static String known(Attribute attribute) {
        return attribute.isAlwaysKnown() ? "known" : "known" + attribute.index();
    }

    /** On a seed, what a type 3 attribute has shown so far. */
    static String shown(Attribute attribute) {
        return "shown" + attribute.index();
    }
}
