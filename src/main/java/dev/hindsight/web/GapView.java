package dev.hindsight.web;

import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.GapText;
import dev.hindsight.archive.layout.ArchivedTable;
import java.time.ZoneId;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A gap, recorded or open.
 *
 * @param standing when it was repaired, or how it was found
 * @param repaired leads to the records that its repair set right
 */
record GapView(boolean open, String account, String standing, @Nullable Address repaired) {
    static GapView of(ArchivedTable table, Gap gap, ZoneId zone) {
        return new GapView(
                false,
                GapText.of(gap, zone),
                GapText.repaired(gap, zone),
                table.registration().key().isEmpty() ? null : Address.repaired(table.name(), gap.firstRow()));
    }

    static Optional<GapView> openIn(ArchivedTable table, ZoneId zone) {
        return Optional.ofNullable(table.openGap())
                .map(gap -> new GapView(true, GapText.of(gap, zone), GapText.discovery(gap, zone), null));
    }

    /** The open one first. */
    static Stream<GapView> allOf(ArchivedTable table, ZoneId zone) {
        return Stream.concat(openIn(table, zone).stream(), table.gaps().stream().map(gap -> of(table, gap, zone)));
    }
}
