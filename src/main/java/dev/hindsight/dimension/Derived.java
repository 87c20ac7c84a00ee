package dev.hindsight.dimension;

import org.jooq.Select;
import org.jspecify.annotations.Nullable;

/**
 * Rows of a dimension, before they are written.
 *
 * @param newKeys what the key map must take in first; null if the dimension has none
 */
record Derived(Select<org.jooq.Record> rows, SurrogateKeys.@Nullable Given newKeys) {}
