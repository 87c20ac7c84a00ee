package dev.hindsight.warehouse.spark;

import dev.hindsight.warehouse.NothingLoaded;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.jdbc.UncheckedInterruptedException;
import org.apache.iceberg.jdbc.UncheckedSQLException;

/**
 * Iceberg's JDBC catalog keeps tables of its own in a database. As it is opened it makes them if they are missing, and
 * adds the column that views need if {@code jdbc.schema-version} asks for that. A reader must cause neither.
 */
final class JdbcCatalogs {
    private static final String SCHEMA_VERSION = "jdbc.schema-version";

    private JdbcCatalogs() {}

    /** Whether it is a JDBC catalog without that column. */
    static boolean lacksViews(Map<String, String> catalog) {
        return isJdbc(catalog) && !"V1".equalsIgnoreCase(catalog.get(SCHEMA_VERSION));
    }

    /** The catalog's properties, changed so that opening it writes nothing. */
    static Map<String, String> forReading(SparkSettings settings) {
        Map<String, String> catalog = new HashMap<>(settings.catalog());
        String uri = catalog.get(CatalogProperties.URI);
        if (!isJdbc(catalog) || uri == null) {
            return catalog;
        }
        Set<String> columns = columnsOfItsTable(uri, catalog);
        if (columns.isEmpty()) {
            throw new NothingLoaded(settings.place());
        }
        if (!columns.contains("iceberg_type")) {
            catalog.remove(SCHEMA_VERSION);
        }
        return catalog;
    }

    private static boolean isJdbc(Map<String, String> catalog) {
        return CatalogUtil.ICEBERG_CATALOG_TYPE_JDBC.equals(catalog.get(CatalogUtil.ICEBERG_CATALOG_TYPE))
                || CatalogUtil.ICEBERG_CATALOG_JDBC.equals(catalog.get(CatalogProperties.CATALOG_IMPL));
    }

    private static Set<String> columnsOfItsTable(String uri, Map<String, String> catalog) {
        try (JdbcClientPool database = new JdbcClientPool(uri, catalog)) {
            return database.run(JdbcCatalogs::columnsOfItsTable);
        } catch (SQLException e) {
            throw new UncheckedSQLException(e, "Cannot read the JDBC catalog");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UncheckedInterruptedException(e, "Interrupted while reading the JDBC catalog");
        }
    }

    private static Set<String> columnsOfItsTable(Connection connection) throws SQLException {
        Set<String> columns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (String table : List.of("iceberg_tables", "ICEBERG_TABLES")) {
            try (ResultSet found = connection.getMetaData().getColumns(null, null, table, null)) {
                while (found.next()) {
                    columns.add(found.getString("COLUMN_NAME"));
                }
            }
        }
        return columns;
    }
}
