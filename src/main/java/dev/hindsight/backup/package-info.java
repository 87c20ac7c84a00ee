/** A backup of all that cannot be derived, as Parquet files and a manifest, and its restore into any engine. */
@NullMarked
package dev.hindsight.backup;

import org.jspecify.annotations.NullMarked;
