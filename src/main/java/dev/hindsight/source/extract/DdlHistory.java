package dev.hindsight.source.extract;

import dev.hindsight.cdc.DdlStatement;
import dev.hindsight.cdc.Lsn;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads {@code ddl_history.csv}. */
final class DdlHistory {
    private static final String COMMAND = "ddl_command";

    private DdlHistory() {}

    /** Each instance's statements in LSN order, by its name in any letter case. */
    static Map<String, List<DdlStatement>> read(Path path, ReadContext context) {
        Map<String, List<DdlStatement>> statements = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        // PowerShell saves a result with no rows as an empty file, and this result usually has none.
        Optional<CsvFile> opened =
                CsvFile.openUnlessEmpty(path, context, List.of(COMMAND, "ddl_lsn", InstanceList.INSTANCE));
        if (opened.isEmpty()) {
            return statements;
        }
        try (CsvFile file = opened.get()) {
            int instance = file.require(InstanceList.INSTANCE);
            int command = file.require(COMMAND);
            int lsn = file.require("ddl_lsn");
            file.fixRecordsWith(fields -> withCommandJoined(fields, command, file.header(), file.nullText()));
            while (file.next()) {
                statements
                        .computeIfAbsent(file.written(instance), unused -> new ArrayList<>())
                        .add(new DdlStatement(
                                file.required(lsn, Lsn::parse),
                                file.time(file.indexOf("ddl_time")),
                                file.written(command)));
            }
        }
        statements.values().forEach(list -> list.sort(Comparator.comparing(DdlStatement::lsn)));
        return statements;
    }

    /** The command is the only free text, so separators that were not quoted belong to it. */
    private static @Nullable String[] withCommandJoined(
            @Nullable String[] fields, int command, Header header, String nullText) {
        List<@Nullable String> row = new ArrayList<>(Arrays.asList(fields));
        List<@Nullable String> pieces = row.subList(
                command, command + 1 + fields.length - header.names().size());
        String whole = pieces.stream()
                .map(piece -> piece == null ? nullText : piece)
                .collect(Collectors.joining(header.separator()));
        pieces.clear();
        pieces.add(whole);
        return row.toArray(new String[0]);
    }
}
