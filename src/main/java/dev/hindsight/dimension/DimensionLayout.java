package dev.hindsight.dimension;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.ArchivedTable;
import dev.hindsight.archive.HistoryColumn;
import dev.hindsight.archive.Key;
import dev.hindsight.archive.Registration;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.WarehouseNames;
import dev.hindsight.config.DimensionSettings;
import dev.hindsight.config.Mapping;
import dev.hindsight.config.Scd;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Suggestions;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TableDefinition;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jooq.Field;

/** A dimension's settings, resolved against the columns that its archive has now. */
record DimensionLayout(DimensionSettings settings, ArchivedTable table, Key key, List<Member> members) {
    static final LocalDateTime BEGINNING = LocalDateTime.of(1900, 1, 1, 0, 0);
    static final LocalDateTime OPEN_END = LocalDateTime.of(9999, 12, 31, 0, 0);
    static final SqlType EVENT = SqlType.parse("varchar(7)");
    /** The shape that a version was opened in, kept only where different source columns have borne a name. */
    static final String OPENING_SHAPE = "_shape";

    /** PostgreSQL's limit, which every engine keeps to so that they agree. */
    private static final int NAME_BYTES = 63;

    /** The mapping's settings with the key spelled out. */
    static DimensionSettings settingsOf(Mapping mapping, ArchivedTable table) {
        DimensionSettings given = requireNonNull(mapping.dimension());
        List<String> key = given.key().isEmpty() ? table.registration().key() : given.key();
        if (key.isEmpty()) {
            throw Failure.badInput(
                    mapping.file() + ": " + given.name() + " needs a business key, and the source names none for "
                            + table.name() + ". Add one, as in key: [id], or leave dimension out to archive only.");
        }
        return new DimensionSettings(
                given.name(), key, given.columns(), given.renames(), given.nullOpenEnd(), given.unknownMember());
    }

    /** {@code place} starts each message. */
    static DimensionLayout of(DimensionSettings settings, ArchivedTable table, String place) {
        List<Member> members = new ArrayList<>();
        for (String name : settings.key()) {
            HistoryColumn source = column(table, name, place + ": key");
            if (source.recordedShapes().isEmpty()) {
                throw Failure.badInput(place + ": key: CDC records no values for " + name
                        + ", as it is computed. Choose another key.");
            }
            members.add(new Member(members.size(), warehouseName(source.name()), source, null));
        }
        Key key = new Key(members.stream().map(Member::source).toList());
        List<DimensionSettings.MappedColumn> mapped = settings.columns().isEmpty()
                ? table.columnNames().stream()
                        .map(name -> new DimensionSettings.MappedColumn(name, name, Scd.VERSIONED))
                        .toList()
                : settings.columns();
        for (DimensionSettings.MappedColumn column : mapped) {
            Member member = new Member(
                    members.size(),
                    warehouseName(column.name()),
                    column(table, column.from(), place + ": columns"),
                    column.scd());
            boolean repeatsTheKey = members.stream()
                    .anyMatch(other -> other.scd() == null
                            && other.name().equals(member.name())
                            && other.source().name().equals(member.source().name()));
            if (!repeatsTheKey) {
                members.add(member);
            }
        }
        DimensionLayout layout = new DimensionLayout(settings, table, key, List.copyOf(members));
        layout.refuseCollisions(place);
        return layout;
    }

    private static HistoryColumn column(ArchivedTable table, String name, String place) {
        return table.column(name)
                .orElseThrow(() -> Failure.badInput(place + ": " + table.name() + " has no captured column " + name
                        + "." + Suggestions.didYouMean(name, table.columnNames())));
    }

    private void refuseCollisions(String place) {
        Map<String, Member> named = new HashMap<>();
        for (Member member : members) {
            String from = member.source().name();
            for (String usual : DimensionSettings.HOUSEKEEPING) {
                if (housekeeping(usual).equals(member.name())) {
                    throw Failure.badInput(place + ": the source's " + from + " and the dimension's own " + usual
                            + " would both be named " + member.name() + ". Rename one, as in rename: { " + usual
                            + ": row_" + usual + " }.");
                }
            }
            Member other = named.put(member.name(), member);
            if (other != null) {
                throw Failure.badInput(place + ": " + other.source().name() + " and " + from + " would both be named "
                        + member.name() + ". Rename one under columns, as in " + member.name() + "_2: { from: " + from
                        + ", scd: 2 }.");
            }
        }
    }

    static String warehouseName(String name) {
        return WarehouseNames.shortened(WarehouseNames.snakeCase(name), NAME_BYTES);
    }

    static String housekeeping(DimensionSettings settings, String usualName) {
        return settings.renames().getOrDefault(usualName, usualName);
    }

    static boolean isHidden(Column column) {
        return column.name().startsWith("_");
    }

    String housekeeping(String usualName) {
        return housekeeping(settings, usualName);
    }

    String surrogateKey() {
        return housekeeping("surrogate_key");
    }

    boolean keepsOpeningShape() {
        return members.stream().anyMatch(member -> member.source().wasReplaced());
    }

    /** Whether the server itself keeps the business key unique. */
    boolean hasEnforcedKey() {
        Registration own = table.registration();
        return own.keyIsIndex()
                && own.key().stream()
                        .allMatch(name -> key.sourceNames().stream().anyMatch(name::equalsIgnoreCase));
    }

    /** The business key of a row of the dimension, as {@link Key} has it. */
    List<Field<?>> keyOf(Dialect dialect, Alias row) {
        return key.exact(dialect, index -> row.all(Sql.names(members.get(index).compared())));
    }

    List<Column> columns() {
        List<Column> columns = new ArrayList<>();
        columns.add(new Column(surrogateKey(), SqlType.BIGINT));
        members.forEach(
                member -> columns.add(new Column(member.name(), member.source().type())));
        columns.add(new Column(housekeeping("valid_from"), SqlType.TIMESTAMP));
        columns.add(new Column(housekeeping("valid_to"), SqlType.TIMESTAMP));
        columns.add(new Column(housekeeping("is_current"), SqlType.BIT));
        columns.add(new Column(housekeeping("version_number"), SqlType.INT));
        columns.add(new Column(housekeeping("opened_by"), EVENT));
        columns.add(new Column(housekeeping("closed_by"), EVENT));
        columns.add(new Column(housekeeping("opened_lsn"), SqlType.LSN));
        columns.add(new Column(housekeeping("closed_lsn"), SqlType.LSN));
        members.forEach(member -> columns.addAll(member.hidden()));
        if (keepsOpeningShape()) {
            columns.add(new Column(OPENING_SHAPE, SqlType.INT));
        }
        return columns;
    }

    TableDefinition definition() {
        List<String> lookup = members.stream()
                .filter(member -> member.scd() == null)
                .map(Member::name)
                .toList();
        // A version that an update closed is never its key's latest, and only a key-wide member would change it.
        TableDefinition.Settled settled = members.stream().anyMatch(Member::isKeyWide)
                ? null
                : new TableDefinition.Settled(housekeeping("closed_by"), "update");
        return new TableDefinition(
                settings.name(), TableDefinition.Role.DIMENSION, columns(), List.of(surrogateKey()), lookup, settled);
    }
}
