/** The rules of history, written once as queries that run inside the warehouse. */
@NullMarked
package dev.hindsight.dimension;

import org.jspecify.annotations.NullMarked;
