/** A stand-in for SQL Server with CDC, for tests: start at {@link StandIn}. */
@NullMarked
package dev.hindsight.standin;

import org.jspecify.annotations.NullMarked;
