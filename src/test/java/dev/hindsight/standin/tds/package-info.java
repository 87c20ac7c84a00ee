/** The server's side of the Tabular Data Stream protocol, version 7.4. */
@NullMarked
package dev.hindsight.standin.tds;

import org.jspecify.annotations.NullMarked;
