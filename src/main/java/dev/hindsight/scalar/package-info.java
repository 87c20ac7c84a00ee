/** Checks the types in a mapping's expression, and writes the SQL that gives its value on every engine. */
@NullMarked
package dev.hindsight.scalar;

import org.jspecify.annotations.NullMarked;
