package dev.hindsight.warehouse;

import dev.hindsight.cdc.SqlType;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the fixed tables out of the Liquibase changelog that makes them, so that they are declared only there. Every
 * command needs them, and few can afford to start Liquibase, so this reads the few forms that the changelog uses.
 *
 * <p>It refuses every other form. Spark runs no change set, and makes only the tables that are read here: a statement
 * that was passed over would take effect on some engines and not on others.
 */
public final class ChangelogReader {
    /** The changelog's properties for types, which each engine sets to its own name for that type. */
    public static final Map<String, SqlType> TYPE_PROPERTIES = Map.of(
            "type.flag", SqlType.parse("bit"),
            "type.name", SqlType.parse("nvarchar(256)"),
            "type.text", SqlType.parse("nvarchar(max)"),
            "type.time", SqlType.parse("datetime2(6)"),
            "type.lsn", SqlType.parse("binary(10)"),
            "type.digest", SqlType.parse("binary(32)"),
            "type.bytes", SqlType.parse("varbinary(max)"));

    /** The settings that say nothing of what the tables are. */
    private static final Set<String> SKIPPED = Set.of(
            "databaseChangeLog",
            "changeSet",
            "author",
            "preConditions",
            "onFail",
            "sqlCheck",
            "expectedResult",
            "changes",
            "sqlFile",
            "relativeToChangelogFile",
            "dbms");

    private static final Pattern SETTING = Pattern.compile("(?:- )?(\\w+): *(.*)");
    private static final Pattern ID = Pattern.compile("format-(\\d+)");
    private static final Pattern CREATE_TABLE = Pattern.compile("create table (\\w+) \\((.+)\\)");
    private static final Pattern COLUMN = Pattern.compile("(\\w+) +(int|bigint|\\$\\{(.+)})(?: not null)?");
    private static final Pattern ADD_KEY = Pattern.compile("alter table (\\w+) add primary key \\((.+)\\)");

    private final String changelog;

    private ChangelogReader(String changelog) {
        this.changelog = changelog;
    }

    /** The formats that a changelog on the class path declares. */
    static List<WarehouseFormat> read(String changelog) {
        return read(changelog, ChangelogReader::resource);
    }

    static List<WarehouseFormat> read(String changelog, UnaryOperator<String> textOfFile) {
        return new ChangelogReader(changelog).formats(textOfFile);
    }

    private List<WarehouseFormat> formats(UnaryOperator<String> textOfFile) {
        String folder = changelog.substring(0, changelog.lastIndexOf('/') + 1);
        Map<Integer, List<String>> changeSets = new LinkedHashMap<>();
        List<String> statements = new ArrayList<>();
        for (String line : lines(textOfFile.apply(changelog), "#")) {
            Matcher setting = match(SETTING, line);
            String name = setting.group(1);
            String value = setting.group(2);
            if (name.equals("id")) {
                statements = new ArrayList<>();
                changeSets.put(Integer.parseInt(match(ID, value).group(1)), statements);
            } else if (name.equals("path")) {
                statements.addAll(split(String.join(" ", lines(textOfFile.apply(folder + value), "--")), ";"));
            } else if (name.equals("sql")) {
                statements.addAll(split(value, ";"));
            } else if (!SKIPPED.contains(name)) {
                throw unknownForm(line);
            }
        }
        return changeSets.entrySet().stream()
                .map(changeSet -> format(changeSet.getKey(), changeSet.getValue()))
                .toList();
    }

    /** The first and the last statement are what lets a killed upgrade be run again. */
    private WarehouseFormat format(int number, List<String> statements) {
        String precondition = "select case when ${stored_format} < " + number + " then 1 else 0 end";
        String record = "insert into hindsight_format (version) values (" + number + ")";
        if (statements.indexOf(precondition) != 0 || statements.indexOf(record) != statements.size() - 1) {
            throw new IllegalStateException(changelog + ": format " + number + " must start with the precondition `"
                    + precondition + "` and end with `" + record + "`");
        }
        Map<String, List<Column>> columns = new LinkedHashMap<>();
        Map<String, List<String>> keys = new LinkedHashMap<>();
        for (String statement : statements.subList(1, statements.size() - 1)) {
            Matcher table = CREATE_TABLE.matcher(statement);
            if (table.matches()) {
                columns.put(
                        table.group(1),
                        split(table.group(2), ",").stream().map(this::column).toList());
            } else {
                Matcher key = match(ADD_KEY, statement);
                keys.put(key.group(1), split(key.group(2), ","));
            }
        }
        if (!keys.keySet().equals(columns.keySet())) {
            throw new IllegalStateException(changelog + ": format " + number + " makes the tables " + columns.keySet()
                    + ", and must give a primary key to exactly those, not to " + keys.keySet());
        }
        List<TableDefinition> tables = new ArrayList<>();
        columns.forEach((name, own) -> tables.add(new TableDefinition(
                name, TableDefinition.Role.FIXED, own, keys.getOrDefault(name, List.of()), List.of())));
        return new WarehouseFormat(number, changelog, tables);
    }

    private Column column(String declaration) {
        Matcher parts = match(COLUMN, declaration);
        SqlType type = parts.group(3) == null ? SqlType.parse(parts.group(2)) : TYPE_PROPERTIES.get(parts.group(3));
        if (type == null) {
            throw unknownForm(declaration);
        }
        return new Column(parts.group(1), type);
    }

    private Matcher match(Pattern form, String text) {
        Matcher matcher = form.matcher(text);
        if (!matcher.matches()) {
            throw unknownForm(text);
        }
        return matcher;
    }

    private IllegalStateException unknownForm(String text) {
        return new IllegalStateException(changelog + ": `" + text + "` is not a form that format 1 uses");
    }

    private static List<String> lines(String text, String commentSign) {
        return split(text, "\n").stream()
                .filter(line -> !line.startsWith(commentSign))
                .toList();
    }

    private static List<String> split(String text, String separator) {
        return Arrays.stream(text.split(separator))
                .map(String::strip)
                .filter(part -> !part.isEmpty())
                .toList();
    }

    private static String resource(String path) {
        try (InputStream in = ChangelogReader.class.getResourceAsStream("/" + path)) {
            if (in == null) {
                throw new IllegalStateException(path + " is not on the class path");
            }
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
