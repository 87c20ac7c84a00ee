/** Where changes come from: one interface, with a folder for live SQL Server and one for extracts. */
@NullMarked
package dev.hindsight.source;

import org.jspecify.annotations.NullMarked;
