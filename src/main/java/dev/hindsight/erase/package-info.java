/** Erasure, the one rewrite of the archive that its seals allow. */
@NullMarked
package dev.hindsight.erase;

import org.jspecify.annotations.NullMarked;
