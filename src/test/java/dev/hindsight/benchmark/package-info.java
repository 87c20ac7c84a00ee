/** Runs Hindsight and hand-written baselines side by side, as whole processes, on generated data. */
@NullMarked
package dev.hindsight.benchmark;

import org.jspecify.annotations.NullMarked;
