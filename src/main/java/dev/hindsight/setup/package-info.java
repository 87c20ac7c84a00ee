/** Getting started: drafting the configuration, checking the prerequisites, and exporting for a warehouse apart. */
@NullMarked
package dev.hindsight.setup;

import org.jspecify.annotations.NullMarked;
