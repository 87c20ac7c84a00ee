/** How every package tells a person what went wrong or is going on. */
@NullMarked
package dev.hindsight.report;

import org.jspecify.annotations.NullMarked;
