/** What the engines behind a JDBC driver share. */
@NullMarked
package dev.hindsight.warehouse.jdbc;

import org.jspecify.annotations.NullMarked;
