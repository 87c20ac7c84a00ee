/** Evaluates T-SQL queries in H2, over tables that live in Java. */
@NullMarked
package dev.hindsight.standin.sql;

import org.jspecify.annotations.NullMarked;
