/** SQL Server's change data as plain Java values. */
@NullMarked
package dev.hindsight.cdc;

import org.jspecify.annotations.NullMarked;
