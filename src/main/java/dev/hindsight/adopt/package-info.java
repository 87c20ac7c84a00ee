/** Takes over the rows and surrogate keys of a dimension that an older loader built. */
@NullMarked
package dev.hindsight.adopt;

import org.jspecify.annotations.NullMarked;
