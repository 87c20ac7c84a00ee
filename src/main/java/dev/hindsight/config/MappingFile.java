package dev.hindsight.config;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableName;
import dev.hindsight.report.Failure;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Reads one mapping in two parts, since a fault in its dimension or fact need not stop its tables' archives. */
final class MappingFile {
    private static final List<String> OF_BOTH =
            List.of("join", "where", "match", "columns", "other_columns", "names", "rename");
    private static final List<String> OF_DIMENSION = List.of("open_end", "unknown_member", "first_key");
    private static final List<String> OF_FACT = List.of("deletes", "lookups", "initial_at");

    private static final List<String> OF_DERIVED = Stream.of(
                    List.of("dimension"), OF_BOTH, OF_DIMENSION, List.of("fact"), OF_FACT)
            .flatMap(List::stream)
            .toList();

    /** Those in which a fault does not stop the archive. */
    private static final List<String> BEYOND_ARCHIVE =
            Stream.concat(Stream.of(Editors.SETTING), OF_DERIVED.stream()).toList();

    private static final List<String> SETTINGS = Stream.concat(
                    Stream.of("source", "key", "exclude", "types"), BEYOND_ARCHIVE.stream())
            .toList();

    /** The settings that the configuration may give to all mappings. */
    static final List<String> DEFAULTS = SETTINGS.stream()
            .filter(name -> !List.of("source", "key", "dimension", "join", "fact", "lookups", "initial_at")
                    .contains(name))
            .toList();

    private static final int TYPO_DISTANCE = 2;
    private static final int DEEPEST_PLACE = 3;

    private final Path file;
    private final Setting root;
    private final Setting defaults;

    MappingFile(Path file, Setting root, Setting defaults) {
        this.file = file;
        this.root = root;
        this.defaults = defaults;
    }

    /** What the archive needs. It fails if anything in the file might have been meant as {@code exclude}. */
    Mapping archiveOnly() {
        root.entries().forEach((name, setting) -> {
            if (!SETTINGS.contains(name) && BEYOND_ARCHIVE.stream().noneMatch(known -> isNear(name, known))) {
                root.allowing(SETTINGS);
            }
        });
        Stream.of(root, defaults).forEach(MappingFile::refuseMisplacedExclude);
        if (root.get("join").isSection()) {
            refuseExcludeInJoins(root.get("join"));
        }
        Map<String, SqlType> types = types(root);
        if (!root.get("source").isGiven()) {
            throw root.fault("it names no table. Add a line such as source: dbo.customer, or remove the file.");
        }
        return new Mapping(
                file,
                places(),
                root.get("source").as(TableName::parse),
                false,
                key(root.get("key")),
                names(root.get("exclude"), Comparator.naturalOrder()),
                types,
                new Mapping.Defaults(names(defaults.get("exclude"), Comparator.naturalOrder()), types(defaults)),
                null,
                null,
                false);
    }

    private static void refuseMisplacedExclude(Setting section) {
        section.entries().forEach((name, setting) -> {
            if (!name.equals("exclude") && setting.hasMisplaced("exclude")) {
                throw setting.fault("exclude is indented below it. Move exclude to the start of its line. A column of"
                        + " that name is written exclude: { from: exclude, scd: 2 }.");
            }
        });
    }

    private static void refuseExcludeInJoins(Setting joins) {
        for (Setting join : readable(joins).values()) {
            if (join.hasMisplaced("exclude")) {
                throw join.fault("exclude belongs in a mapping of the joined table's own. Move it there.");
            }
        }
    }

    private static Map<String, SqlType> types(Setting section) {
        Map<String, SqlType> types = new TreeMap<>();
        section.get("types").entries().forEach((column, type) -> {
            if (column.matches("\\d+\\)")) {
                throw type.fault("inside { }, a type with a comma needs quotes, as in 'decimal(10,2)'.");
            }
        });
        section.get("types").entries().forEach((column, type) -> types.put(column, type.as(SqlType::parse)));
        return types;
    }

    private static boolean isNear(String typed, String known) {
        return new LevenshteinDistance(TYPO_DISTANCE).apply(typed.toLowerCase(Locale.ROOT), known) >= 0;
    }

    /** The whole mapping. */
    Mapping whole(Mapping table) {
        root.allowing(SETTINGS);
        TableReader reader = new TableReader(root, defaults);
        if (!root.get("fact").isNull()) {
            refuse(List.of("dimension"), "a mapping has a dimension or a fact. Give the other a file of its own.");
            refuse(OF_DIMENSION, "it is for a dimension, and this mapping has a fact. Remove it.");
            return table.with(null, new FactReader(reader).read(table.key()));
        }
        if (!root.get("dimension").isNull()) {
            refuse(OF_FACT, "it is for a fact, and this mapping has a dimension. Remove it.");
            return table.with(new DimensionReader(reader).read(table.key()), null);
        }
        refuse(OF_FACT, "it needs a fact. Add fact: NAME, or remove it to archive only.");
        refuse(OF_DERIVED, "it needs a dimension. Add dimension: NAME or fact: NAME, or remove it to archive only.");
        return table;
    }

    private void refuse(List<String> settings, String causeAndRemedy) {
        for (String name : settings) {
            if (!root.get(name).isNull()) {
                throw root.get(name).fault(causeAndRemedy);
            }
        }
    }

    /** A mapping that archives each joined table whose name can be read. {@link #whole} reports the others. */
    List<Mapping> impliedBy(Mapping table) {
        List<Mapping> implied = new ArrayList<>();
        for (Setting join : readable(root.get("join")).values()) {
            try {
                Setting name = join.get("table");
                implied.add(new Mapping(
                        file,
                        new Places(file.toString(), Map.of(List.of("source"), name.place())),
                        name.as(TableName::parse),
                        true,
                        List.of(),
                        List.of(),
                        Map.of(),
                        table.defaults(),
                        null,
                        null,
                        false));
            } catch (Failure reportedWithTheDimension) {
                continue;
            }
        }
        return implied;
    }

    private Places places() {
        Map<List<String>, String> lines = new HashMap<>();
        Stream.of(defaults, root).forEach(section -> addPlaces(section, List.of(), lines));
        return new Places(file.toString(), lines);
    }

    private static void addPlaces(Setting section, List<String> path, Map<List<String>, String> lines) {
        readable(section).forEach((name, setting) -> {
            List<String> own = Stream.concat(path.stream(), Stream.of(name)).toList();
            lines.put(own, setting.place());
            if (own.size() < DEEPEST_PLACE && OF_DERIVED.contains(own.get(0))) {
                addPlaces(setting, own, lines);
            }
        });
    }

    /** A section's entries; none if it has a fault, which reading the dimension reports. */
    private static Map<String, Setting> readable(Setting section) {
        try {
            return section.isSection() ? section.entries() : Map.of();
        } catch (Failure reportedWithTheDimension) {
            return Map.of();
        }
    }

    /** A list of source columns, or a section that has each under its name in the warehouse. */
    private static List<String> key(Setting key) {
        return names(key, key.isSection() ? key.entries().values() : key.items(), String.CASE_INSENSITIVE_ORDER);
    }

    private static List<String> names(Setting list, Comparator<String> sameness) {
        return names(list, list.items(), sameness);
    }

    private static List<String> names(Setting list, Collection<Setting> items, Comparator<String> sameness) {
        Set<String> seen = new TreeSet<>(sameness);
        List<String> names = new ArrayList<>();
        for (Setting item : items) {
            String name = item.text();
            if (!list.isList() && name.contains(",")) {
                throw list.fault("write several names as a list, in brackets: [" + name + "].");
            }
            if (!seen.add(name)) {
                throw item.fault(name + " is listed twice. Remove one.");
            }
            names.add(name);
        }
        return names;
    }
}
