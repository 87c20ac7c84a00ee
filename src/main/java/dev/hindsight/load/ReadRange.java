package dev.hindsight.load;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Lsn;
import org.jspecify.annotations.Nullable;

/**
 * The changes to read next from one capture instance. Both ends are included.
 *
 * @param gap what is missing between the archive's position and {@code from}; null if nothing is
 */
record ReadRange(CaptureInstance instance, Lsn from, Lsn upTo, @Nullable DetectedGap gap) {}
