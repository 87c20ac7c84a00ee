package dev.hindsight.adopt;

import dev.hindsight.warehouse.Column;
import java.util.List;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Where the old rows are read from. */
public sealed interface OldTable permits OldFile, OldWarehouseTable {
    /** As in {@code the file old.csv}. */
    String description();

    List<String> columnNames();

    /**
     * Fails, naming the row, over a value that its type cannot hold.
     *
     * @param columns old names, with the types to read them as. The last is the surrogate key
     * @param times further columns, whose values follow as {@code LocalDateTime} or {@code OffsetDateTime}
     */
    Reading read(List<Column> columns, List<String> times);

    /** Starts a message about the row with a number. */
    String place(long number);

    /** Rows that can be gone through while a stage is being filled. */
    interface Reading extends AutoCloseable {
        /** Gives each row with a rising number. */
        void forEach(ObjLongConsumer<@Nullable Object[]> visitor);

        @Override
        default void close() {}
    }
}
