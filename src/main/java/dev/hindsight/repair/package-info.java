/** Compares a snapshot of the source with the archive, and appends the differences. */
@NullMarked
package dev.hindsight.repair;

import org.jspecify.annotations.NullMarked;
