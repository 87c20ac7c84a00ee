/** The warehouse in a PostgreSQL schema. */
@NullMarked
package dev.hindsight.warehouse.postgres;

import org.jspecify.annotations.NullMarked;
