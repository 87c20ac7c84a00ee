/** Prints rows as a table, CSV or JSON Lines, in bounded memory and always in UTF-8. */
@NullMarked
package dev.hindsight.output;

import org.jspecify.annotations.NullMarked;
