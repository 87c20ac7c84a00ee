/** Reduces the archive's images to what each key looked like after each transaction. */
@NullMarked
package dev.hindsight.states;

import org.jspecify.annotations.NullMarked;
