/** How a source table's rows lie in its archive table, and how a query reads a column or a key from them. */
@NullMarked
package dev.hindsight.archive.layout;

import org.jspecify.annotations.NullMarked;
