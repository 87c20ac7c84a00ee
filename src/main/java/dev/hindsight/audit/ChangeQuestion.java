package dev.hindsight.audit;

import org.jspecify.annotations.Nullable;

/**
 * Which of a table's changes are wanted.
 *
 * @param kind null for inserts, updates and deletes. Repairs come only when they are asked for
 * @param repair with that kind, the first archive row of the one repair that is wanted
 */
public record ChangeQuestion(
        ChangeMode mode, Period period, Narrowing narrowing, Event.@Nullable Kind kind, @Nullable Long repair) {
    String spoken(String tables) {
        String what = kind == null ? "change" : kind == Event.Kind.REPAIR ? "repaired row" : kind.toString();
        return (mode.isNet() ? "The net changes of " : "Every " + what + " of ") + tables + narrowing.spoken() + ".";
    }
}
