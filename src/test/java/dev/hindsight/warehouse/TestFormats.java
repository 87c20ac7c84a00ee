package dev.hindsight.warehouse;

import java.util.List;

/** Two releases: one that knows only the real format 1, and one that also knows a format 2 made for the tests. */
public final class TestFormats {
    private static final WarehouseFormat FIRST = Formats.KNOWN.all().get(0);
    private static final WarehouseFormat SECOND =
            ChangelogReader.read("next-format/changelog.yaml").get(0);

    public static final Formats OLDER = new Formats(List.of(FIRST));
    public static final Formats NEWER = new Formats(List.of(FIRST, SECOND));

    /** The tables that format 2 adds. */
    public static final TableDefinition NOTES = SECOND.addedTables().get(0);

    public static final TableDefinition LABELS = SECOND.addedTables().get(1);

    private TestFormats() {}
}
