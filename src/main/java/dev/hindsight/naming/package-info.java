/** How source names become warehouse names. */
@NullMarked
package dev.hindsight.naming;

import org.jspecify.annotations.NullMarked;
