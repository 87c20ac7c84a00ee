/** A live SQL Server, read through mssql-jdbc with nothing but SELECT and CDC's own read-only procedures. */
@NullMarked
package dev.hindsight.source.sqlserver;

import org.jspecify.annotations.NullMarked;
