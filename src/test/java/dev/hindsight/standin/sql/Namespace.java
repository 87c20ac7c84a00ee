package dev.hindsight.standin.sql;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the names in a statement stand for. Each method may throw a {@link ServerError}. */
public interface Namespace {
    record Scalar(DataType type, Function<Arguments, @Nullable Object> body) {}

    /** A routine's arguments; the name of one given by position is empty. */
    record Arguments(List<String> names, List<@Nullable Object> values) {
        public @Nullable Object get(int position) {
            return position < values.size() ? values.get(position) : null;
        }

        /** The argument of that name, such as {@code @source_name}, or else at that position. */
        public @Nullable Object get(int position, String name) {
            if (names.contains(name)) {
                return values.get(names.indexOf(name));
            }
            return position < names.size() && names.get(position).isEmpty() ? get(position) : null;
        }
    }

    Relation table(Name name);

    Relation tableFunction(Name name, Arguments arguments);

    Relation procedure(Name name, Arguments arguments);

    /** Empty for the functions that H2 has too. */
    Optional<Scalar> function(String name);
}
