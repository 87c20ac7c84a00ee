/** Writing to the archive. Every row and record is sealed on its way in. */
@NullMarked
package dev.hindsight.archive;

import org.jspecify.annotations.NullMarked;
