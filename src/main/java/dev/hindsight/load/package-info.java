/** The order of a load's steps, and its summary. */
@NullMarked
package dev.hindsight.load;

import org.jspecify.annotations.NullMarked;
