/** A load, from the outside in: {@code Load} for all tables, {@code TableLoad} for one, {@code FeedLoad} for one feed of
 * it, and {@code RangeLoad} for one range of changes. {@code ReadPlanner} chooses the ranges. */
@NullMarked
package dev.hindsight.load;

import org.jspecify.annotations.NullMarked;
