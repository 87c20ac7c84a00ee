/** Values as bytes: the canonical encoding that seals are made of, and rows that wait on disk in it. */
@NullMarked
package dev.hindsight.encoding;

import org.jspecify.annotations.NullMarked;
