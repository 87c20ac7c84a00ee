/** What the fixed tables say of each source table: its name, columns, position, DDL, gaps and erasures. */
@NullMarked
package dev.hindsight.archive.catalog;

import org.jspecify.annotations.NullMarked;
