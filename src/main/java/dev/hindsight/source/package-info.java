/**
 * Where changes come from: one interface, with a folder for live SQL Server and one for extracts. A "mapping row" is a
 * row of {@code cdc.lsn_time_mapping}, which gives a commit its time. It has nothing to do with a mapping file.
 */
@NullMarked
package dev.hindsight.source;

import org.jspecify.annotations.NullMarked;
