/** Checks that the archive is as it was sealed, and that each dimension is what the archive gives. */
@NullMarked
package dev.hindsight.verify;

import org.jspecify.annotations.NullMarked;
