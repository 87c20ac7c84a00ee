package dev.hindsight.config;

import dev.hindsight.naming.Spelling;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a mapping says about its dimension.
 *
 * @param firstKey the lowest number that the key map may give
 */
public record DimensionSettings(
        TableSettings table,
        boolean nullOpenEnd,
        @Nullable UnknownMemberSettings unknownMember,
        @Nullable Long firstKey) {

    /** The columns that every dimension has, by their usual names. */
    public static final List<String> HOUSEKEEPING = List.of(
            "surrogate_key",
            "valid_from",
            "valid_to",
            "is_current",
            "version_number",
            "opened_by",
            "closed_by",
            "opened_lsn",
            "closed_lsn");

    /**
     * The row that stands for a fact's missing or unknown key.
     *
     * @param values as text, by the names of the dimension's columns
     * @param optional whether it comes from the defaults, so that a value holds only where there is such a column
     */
    public record UnknownMemberSettings(long key, Map<String, String> values, boolean optional) {

        /** What {@code true} stands for. */
        public static final UnknownMemberSettings USUAL = new UnknownMemberSettings(-1, Map.of(), false);

        public UnknownMemberSettings {
            values = Map.copyOf(values);
        }
    }

    public String name() {
        return table.name();
    }

    public List<String> key() {
        return table.key();
    }

    public QuerySettings query() {
        return table.query();
    }

    public List<MappedColumn> columns() {
        return table.columns();
    }

    public Spelling spelling() {
        return table.spelling();
    }

    /** What this dimension calls one of {@link #HOUSEKEEPING}. */
    public String housekeeping(String usualName) {
        return table.housekeeping(usualName);
    }

    public DimensionSettings withKey(List<String> names) {
        return new DimensionSettings(table.withKey(names), nullOpenEnd, unknownMember, firstKey);
    }
}
