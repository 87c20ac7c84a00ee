package dev.hindsight.adopt;

import dev.hindsight.archive.catalog.Adoption;

/**
 * What an adoption did, or would do.
 *
 * @param rows of the old table
 * @param versions that the dimension then has
 * @param replaces whether the dimension had other keys before
 */
public record AdoptionReport(
        Adoption adoption, ColumnMatch columns, long rows, long versions, Corrections corrections, boolean replaces) {}
