package dev.hindsight.backup;

import dev.hindsight.report.Failure;
import java.time.Instant;
import java.util.List;

/**
 * What a {@link Restore} made.
 *
 * @param rows archived and adopted ones
 * @param faults of the dimensions and facts that could not be derived
 */
public record RestoreReport(
        Instant takenAt, String head, long rows, List<String> dimensions, List<String> facts, List<Failure> faults) {}
