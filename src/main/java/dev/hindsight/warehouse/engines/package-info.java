/** Picks the engine that a URL names. */
@NullMarked
package dev.hindsight.warehouse.engines;

import org.jspecify.annotations.NullMarked;
