package dev.hindsight.verify;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.ExactParts;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.encoding.ValueEncoder;
import dev.hindsight.warehouse.Cursor;
import dev.hindsight.warehouse.Sql;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works out the digests of archive rows straight from their columns, where {@link RowDigests} needs each row as objects. */
final class StoredDigests {
    private final int shapeAt;
    private final int ownColumns;
    /** For each shape, its columns in order. */
    private final Place[][] covered;
    /** For each shape, the table's other columns, which no digest covers. */
    private final int[][] uncovered;

    private final ValueEncoder encoder = new ValueEncoder();
    private final MessageDigest sha = Seal.sha256();

    /** Where a source column's value is, and how many columns it takes with its parts. */
    private record Place(int at, int width, ExactParts parts) {}

    StoredDigests(ArchivedTable table) {
        List<String> names = Sql.names(table.layout().definition().columns());
        shapeAt = names.indexOf(ArchiveLayout.SHAPE);
        List<Place> places = table.columns().stream()
                .map(column -> {
                    ExactParts parts = new ExactParts(column.type());
                    return new Place(names.indexOf(column.name()), parts.width(), parts);
                })
                .toList();
        ownColumns = names.size() - places.stream().mapToInt(Place::width).sum();
        covered = new Place[table.shapes().size()][];
        uncovered = new int[covered.length][];
        for (int shape = 0; shape < covered.length; shape++) {
            covered[shape] = table.shape(shape + 1).columns().stream()
                    .map(slot -> places.get(slot.number() - 1))
                    .toArray(Place[]::new);
            BitSet others = new BitSet();
            others.set(ownColumns, names.size());
            Arrays.stream(covered[shape]).forEach(place -> others.clear(place.at(), place.at() + place.width()));
            uncovered[shape] = others.stream().toArray();
        }
    }

    /** Null for a row that holds more than a digest covers, or that Hindsight cannot have written. */
    byte @Nullable [] of(Cursor row) {
        long shape = row.isNull(shapeAt) ? -1 : row.number(shapeAt) - 1;
        if (shape < 0 || shape >= covered.length) {
            return null;
        }
        for (int column : uncovered[(int) shape]) {
            if (!row.isNull(column)) {
                return null;
            }
        }
        encoder.reset();
        for (int column = 0; column < ownColumns; column++) {
            row.encode(column, encoder);
        }
        for (Place place : covered[(int) shape]) {
            if (place.width() == 1) {
                row.encode(place.at(), encoder);
            } else if (!encodeJoined(row, place)) {
                return null;
            }
        }
        sha.update(encoder.array(), 0, encoder.length());
        return sha.digest();
    }

    /** Whether the parts are those that the joined value splits into. */
    private boolean encodeJoined(Cursor row, Place place) {
        int width = place.width();
        @Nullable Object[] stored = new Object[width];
        for (int i = 0; i < width; i++) {
            stored[i] = row.value(place.at() + i);
        }
        Object value = place.parts().join(stored, 0);
        encoder.write(value);
        @Nullable Object[] written = new Object[width];
        place.parts().split(value, written, 0);
        return Arrays.equals(stored, 1, width, written, 1, width);
    }
}
