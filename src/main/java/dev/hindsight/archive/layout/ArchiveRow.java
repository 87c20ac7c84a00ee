package dev.hindsight.archive.layout;

import java.util.List;

/**
 * A row of an archive table.
 *
 * @param transaction the number of its transaction's first row
 * @param erasedChanges on an image that enters the table: the numbers of the erased columns whose values it changed
 */
@SuppressWarnings("ArrayRecordComponent")
public record ArchiveRow(
        long number, long transaction, Stamp stamp, Image image, List<Integer> erasedChanges, byte[] salt) {}
