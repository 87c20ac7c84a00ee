/** Checking that the archive is as it was sealed, and erasure, the one rewrite that the seals allow. */
@NullMarked
package dev.hindsight.audit.evidence;

import org.jspecify.annotations.NullMarked;
