/** A read-only site over the archive. {@link dev.hindsight.web.Explorer} is the way in. */
@NullMarked
package dev.hindsight.web;

import org.jspecify.annotations.NullMarked;
