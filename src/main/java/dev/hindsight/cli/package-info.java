/** The hindsight command: a class for each subcommand, and what they share. */
@NullMarked
package dev.hindsight.cli;

import org.jspecify.annotations.NullMarked;
