package dev.hindsight.scalar;

import dev.hindsight.cdc.SqlType;
import org.jooq.Field;

/**
 * A column that an expression reads.
 *
 * @param convertible true for an untyped column, or one held as text because it was retyped across families: it is
 *     converted to what it is compared or combined with, and True and False count as 1 and 0
 */
public record Operand(Field<?> field, SqlType type, boolean convertible) {}
