package dev.hindsight.live;

import dev.hindsight.standin.StandIn;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/** Does what a DBA does to make an export: runs each documented query and saves its grid. Uses none of the product. */
final class SavedExport {
    private static final CSVFormat GRID = CSVFormat.DEFAULT
            .builder()
            .setNullString("NULL")
            .setQuoteMode(QuoteMode.ALL_NON_NULL)
            .get();

    private SavedExport() {}

    static void save(StandIn server, String table, Path folder) {
        save(server, table, folder, () -> {});
    }

    /** {@code meanwhile} runs once the table's rows are saved, and before the other files are. */
    static void save(StandIn server, String table, Path folder, Runnable meanwhile) {
        try (Connection connection = server.connect();
                Statement statement = connection.createStatement()) {
            Files.createDirectories(folder);
            save(statement, folder.resolve(table + ".csv"), List.of("SELECT * FROM " + table));
            meanwhile.run();
            List<String> instances = new ArrayList<>();
            for (ResultSet listed = statement.executeQuery("EXEC sys.sp_cdc_help_change_data_capture");
                    listed.next(); ) {
                instances.add(listed.getString("capture_instance"));
            }
            for (String instance : instances) {
                save(statement, folder.resolve(instance + "_CT.csv"), List.of("SELECT * FROM cdc." + instance + "_CT"));
            }
            save(statement, folder.resolve("lsn_time_mapping.csv"), List.of("SELECT * FROM cdc.lsn_time_mapping"));
            save(statement, folder.resolve("change_tables.csv"), List.of("EXEC sys.sp_cdc_help_change_data_capture"));
            for (String file : List.of("captured_columns", "ddl_history")) {
                save(
                        statement,
                        folder.resolve(file + ".csv"),
                        instances.stream()
                                .map(instance -> "EXEC sys.sp_cdc_get_" + file + " '" + instance + "'")
                                .toList());
            }
        } catch (SQLException | IOException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void save(Statement statement, Path file, List<String> queries) throws SQLException, IOException {
        try (CSVPrinter out = GRID.print(file, StandardCharsets.UTF_8)) {
            for (String query : queries) {
                ResultSet rows = statement.executeQuery(query);
                if (out.getRecordCount() == 0) {
                    out.printHeaders(rows);
                }
                while (rows.next()) {
                    for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                        out.print(cell(rows, i));
                    }
                    out.println();
                }
            }
        }
    }

    private static @Nullable String cell(ResultSet row, int column) throws SQLException {
        Object value = row.getObject(column);
        if (value instanceof byte[] bytes) {
            return "0x" + HexFormat.of().withUpperCase().formatHex(bytes);
        }
        if (value instanceof Timestamp) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME
                    .format(row.getObject(column, LocalDateTime.class))
                    .replace('T', ' ');
        }
        return row.getString(column);
    }
}
