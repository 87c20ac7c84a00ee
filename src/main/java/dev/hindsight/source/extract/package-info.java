/** Query results that a DBA saved as files, read as a source. */
@NullMarked
package dev.hindsight.source.extract;

import org.jspecify.annotations.NullMarked;
