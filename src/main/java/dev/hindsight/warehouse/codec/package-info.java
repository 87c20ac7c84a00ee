/** Keeps records in the fixed tables. Each record spells out its own columns, so the Java types are free to change. */
@NullMarked
package dev.hindsight.warehouse.codec;

import org.jspecify.annotations.NullMarked;
