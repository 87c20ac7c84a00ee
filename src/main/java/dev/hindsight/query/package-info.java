/** A mapping as a query over time: what it would have returned on the source just after each commit. */
@NullMarked
package dev.hindsight.query;

import org.jspecify.annotations.NullMarked;
