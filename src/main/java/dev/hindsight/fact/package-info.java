/** Fact tables: the present rows of a query, with the surrogate keys that their lookups find in the dimensions. */
@NullMarked
package dev.hindsight.fact;

import org.jspecify.annotations.NullMarked;
