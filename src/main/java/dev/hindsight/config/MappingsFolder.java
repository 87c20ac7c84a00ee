package dev.hindsight.config;

import dev.hindsight.cdc.TableName;
import dev.hindsight.report.Failure;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads every mapping in a folder, and decides what may still load when some are bad. */
final class MappingsFolder {
    private static final Pattern YAML_NAME = Pattern.compile("(?i)[^.].*\\.ya?ml");
    private static final Pattern SOURCE_LINE = Pattern.compile("(?m)^\\W{0,9}source\\W{0,9}?:([^#\\r\\n]*+)");

    private final List<Mapping> usable = new ArrayList<>();
    private final List<Failure> faults = new ArrayList<>();
    /** For each bad file, the tables whose {@code exclude} it might hold. */
    private final Map<Path, Predicate<TableName>> doubts = new LinkedHashMap<>();

    /** The tables that the files join, also those whose dimensions have faults. */
    private final List<Mapping> joined = new ArrayList<>();

    private final Setting defaults;
    private Editors editors;

    private MappingsFolder(Setting defaults) {
        this.defaults = defaults;
        editors = new Editors(defaults);
    }

    static Mappings read(Path folder, Setting defaults) {
        MappingsFolder reader = new MappingsFolder(defaults);
        files(folder).forEach(reader::add);
        reader.refuseSharedNames();
        new LookupTargets(reader.usable, reader.faults).resolve();
        reader.addJoinedTables();
        reader.holdBackDoubtedTables();
        return new Mappings(reader.usable, reader.faults, reader.editors);
    }

    static Editors editors(Path folder, Setting defaults) {
        Editors editors = new Editors(defaults);
        for (Path file : files(folder)) {
            try {
                editors = editors.with(YamlFile.parse(file, YamlFile.bytes(file)));
            } catch (Failure reportedByLoad) {
                continue;
            }
        }
        return editors;
    }

    private static List<Path> files(Path folder) {
        String remedy = " Put a .yaml file there for each table, or run hindsight init to draft them.";
        List<Path> files;
        try (Stream<Path> all = Files.list(folder)) {
            files = all.filter(file -> YAML_NAME
                            .matcher(String.valueOf(file.getFileName()))
                            .matches())
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw Failure.badInput("The mappings folder " + folder + " cannot be read: "
                    + (Files.isRegularFile(folder) ? "it is a file" : YamlFile.reason(e)) + "." + remedy);
        }
        if (files.isEmpty()) {
            throw Failure.badInput("The mappings folder " + folder + " has no mappings." + remedy);
        }
        return files;
    }

    private void add(Path file) {
        byte[] bytes = null;
        MappingFile mapping;
        Mapping table;
        try {
            bytes = YamlFile.bytes(file);
            Setting root = YamlFile.parse(file, bytes);
            editors = editors.with(root);
            mapping = new MappingFile(file, root, defaults);
            table = mapping.archiveOnly();
        } catch (Failure fault) {
            faults.add(fault);
            doubts.put(file, bytes == null ? any -> true : tablesPerhapsIn(bytes));
            return;
        }
        try {
            table = mapping.whole(table);
        } catch (Failure fault) {
            faults.add(fault);
        }
        usable.add(table);
        joined.addAll(mapping.impliedBy(table));
    }

    private void addJoinedTables() {
        for (Mapping table : joined) {
            if (usable.stream().noneMatch(other -> other.source().matches(table.source()))) {
                usable.add(table);
            }
        }
    }

    /** Goes by ASCII letters alone, since the file's fault may be its encoding. */
    private static Predicate<TableName> tablesPerhapsIn(byte[] bytes) {
        String text =
                new String(bytes, StandardCharsets.US_ASCII).replace("\0", "").toLowerCase(Locale.ROOT);
        Set<String> named = SOURCE_LINE
                .matcher(text)
                .results()
                .map(line -> letters(line.group(1)))
                .collect(Collectors.toSet());
        if (named.isEmpty() || named.contains("")) {
            boolean excludes = text.contains("exclude");
            return table -> excludes;
        }
        return table -> named.stream()
                .anyMatch(name -> name.endsWith(letters(table.toString())) || name.equals(letters(table.table())));
    }

    private static String letters(String text) {
        return text.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
    }

    private void holdBackDoubtedTables() {
        doubts.forEach((file, doubted) -> {
            List<Mapping> held = usable.stream()
                    .filter(mapping -> doubted.test(mapping.source()))
                    .toList();
            usable.removeAll(held);
            held.forEach(mapping ->
                    faults.add(Failure.badInput(mapping.file() + ": " + mapping.source() + " is not loaded until "
                            + file.getFileName() + " is fixed, as that may exclude some of its columns.")));
        });
    }

    private void refuseSharedNames() {
        Map<String, List<Mapping>> bearers = new HashMap<>();
        usable.forEach(mapping -> warehouseNames(mapping)
                .forEach(name -> bearers.computeIfAbsent(name, first -> new ArrayList<>())
                        .add(mapping)));
        usable.replaceAll(mapping -> {
            Optional<Mapping> rival = warehouseNames(mapping).stream()
                    .flatMap(name -> bearers.getOrDefault(name, List.of()).stream())
                    .filter(other -> !other.file().equals(mapping.file()))
                    .findFirst();
            if (rival.isEmpty()) {
                return mapping;
            }
            faults.add(Failure.badInput(mapping.file()
                    + (mapping.fact() == null ? ", dimension: " : ", fact: ")
                    + warehouseNames(mapping).get(0)
                    + ", or its view, has the same name as the table or view of "
                    + rival.get().file().getFileName()
                    + ". Give each dimension and fact a name of its own."));
            return mapping.with(null, null);
        });
    }

    private static List<String> warehouseNames(Mapping mapping) {
        List<String> suffixes = mapping.dimension() == null ? List.of("") : List.of("", "_current");
        return mapping.derived().stream()
                .flatMap(table -> suffixes.stream().map(suffix -> table.name().toLowerCase(Locale.ROOT) + suffix))
                .toList();
    }
}
