/** The hash chain over each table's rows and records. docs/format.md defines it. */
@NullMarked
package dev.hindsight.archive.seal;

import org.jspecify.annotations.NullMarked;
