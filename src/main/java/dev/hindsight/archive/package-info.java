/** The archive: its tables and seals, appending to it, the states that its rows imply, and repair. */
@NullMarked
package dev.hindsight.archive;

import org.jspecify.annotations.NullMarked;
