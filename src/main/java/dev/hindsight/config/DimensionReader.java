package dev.hindsight.config;

import dev.hindsight.config.DimensionSettings.UnknownMemberSettings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads what a mapping says about its dimension. */
record DimensionReader(TableReader reader) {

    DimensionSettings read(List<String> key) {
        List<MappedColumn> own = columns(reader.root().get("columns"), false);
        Setting others = reader.setting("other_columns");
        return new DimensionSettings(
                reader.read(
                        "dimension",
                        key,
                        own,
                        columns(reader.defaults().get("columns"), true),
                        others.isWritten()
                                ? scd(others)
                                : own.stream().allMatch(column -> column.scd() == null) ? Scd.VERSIONED : null,
                        DimensionSettings.HOUSEKEEPING),
                hasNullOpenEnd(reader.setting("open_end")),
                unknownMember(),
                reader.setting("first_key").ifGiven(DimensionReader::firstKey).orElse(null));
    }

    static List<MappedColumn> columns(Setting section, boolean optional) {
        if (section.isList() || (section.isSection() && section.entries().isEmpty())) {
            throw section.fault(
                    "give each column a line with its type and no dash, as in city: 2. Or leave columns out,"
                            + " for every column as type 2.");
        }
        List<MappedColumn> columns = new ArrayList<>();
        section.entries()
                .forEach((name, column) -> columns.add(
                        column.isSection()
                                ? new MappedColumn(name, formula(name, column), scd(column.get("scd")), optional)
                                : new MappedColumn(name, new MappedColumn.From(name), scd(column), optional)));
        return columns;
    }

    private static MappedColumn.Formula formula(String name, Setting column) {
        return TableReader.formula(name, column.allowing(List.of("from", "sql", "type", "scd")));
    }

    /** Null for {@code skip}. */
    private static @Nullable Scd scd(Setting type) {
        String label = type.isGiven() ? type.anyText().strip() : "";
        if (label.equalsIgnoreCase(TableReader.SKIP)) {
            return null;
        }
        return Arrays.stream(Scd.values())
                .filter(scd -> scd.label().equalsIgnoreCase(label))
                .findFirst()
                .orElseThrow(() -> type.fault(
                        label.equals("6")
                                ? "for type 6, map the column more than once: as 2, and as { from: COLUMN, scd: 1 } under another name."
                                : (label.isEmpty() ? "it has no type" : label + " is not a type")
                                        + ". Write 0, 1, 1-current, 2 or 3, or skip."));
    }

    private static boolean hasNullOpenEnd(Setting end) {
        if (!end.isWritten()) {
            return false;
        }
        if (end.isNull() || end.text().equalsIgnoreCase("null")) {
            return true;
        }
        if (!end.text().equals("9999-12-31")) {
            throw end.fault("write null or 9999-12-31.");
        }
        return false;
    }

    private @Nullable UnknownMemberSettings unknownMember() {
        Setting member = reader.setting("unknown_member");
        if (!member.isSection()) {
            return member.isTrue() ? UnknownMemberSettings.USUAL : null;
        }
        member.allowing(List.of("key", "values"));
        Map<String, String> values = new HashMap<>();
        member.get("values").entries().forEach((column, value) -> {
            if (!value.isNull()) {
                values.put(column, value.anyText());
            }
        });
        return new UnknownMemberSettings(
                member.get("key").ifGiven(DimensionReader::unknownKey).orElse(UnknownMemberSettings.USUAL.key()),
                values,
                !reader.root().get("unknown_member").isWritten());
    }

    private static long unknownKey(String text) {
        if (!text.matches("0|-\\d{1,18}")) {
            throw new IllegalArgumentException("write 0 or a negative whole number, as the others are versions' keys");
        }
        return Long.parseLong(text);
    }

    private static long firstKey(String text) {
        if (!text.matches("[1-9]\\d{0,17}")) {
            throw new IllegalArgumentException(
                    "write a whole number from 1, of at most 18 digits and with no separators");
        }
        return Long.parseLong(text);
    }
}
