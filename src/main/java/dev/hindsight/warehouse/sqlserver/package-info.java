/** The warehouse on SQL Server. */
@NullMarked
package dev.hindsight.warehouse.sqlserver;

import org.jspecify.annotations.NullMarked;
