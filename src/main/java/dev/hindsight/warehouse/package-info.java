/** Where history is kept: one interface, and a small folder for each engine. */
@NullMarked
package dev.hindsight.warehouse;

import org.jspecify.annotations.NullMarked;
