package dev.hindsight.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Holds a query in the manual to the result that is printed under it. */
public final class PageQuery {
    private PageQuery() {}

    /** @param table as psql prints it, with a header and a rule */
    public static void assertGives(String url, String query, String table) throws SQLException {
        assertThat(rows(url, query))
                .as(query)
                .isNotEmpty()
                .isEqualTo(table.lines()
                        .skip(2)
                        .map(line -> line.strip().replaceAll(" *\\| *", "|"))
                        .toList());
    }

    private static List<String> rows(String url, String query) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                List<String> values = new ArrayList<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    // Drivers differ in whether a whole second has a fraction.
                    values.add(Objects.toString(result.getString(i), "NULL").replaceFirst("(:\\d\\d)\\.0$", "$1"));
                }
                rows.add(String.join("|", values));
            }
            return rows;
        }
    }
}
