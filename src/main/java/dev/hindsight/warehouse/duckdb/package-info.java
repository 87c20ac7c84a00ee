/** The embedded warehouse: one DuckDB file. */
@NullMarked
package dev.hindsight.warehouse.duckdb;

import org.jspecify.annotations.NullMarked;
