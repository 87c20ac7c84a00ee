package dev.hindsight.warehouse.duckdb;

import dev.hindsight.warehouse.NameLimit;
import dev.hindsight.warehouse.NameLimit.Part;
import dev.hindsight.warehouse.QualifiedName;
import dev.hindsight.warehouse.jdbc.Session;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Which names DuckDB takes for the same, and which it cannot hold. */
final class DuckDbNames {
    private static final Pattern ASCII_CAPITALS = Pattern.compile("[A-Z]+");

    private DuckDbNames() {}

    /** DuckDB ignores the case of ASCII letters, and of no others. */
    static String folded(String name) {
        return ASCII_CAPITALS.matcher(name).replaceAll(capitals -> capitals.group()
                .toLowerCase(Locale.ROOT));
    }

    static QualifiedName folded(QualifiedName name) {
        return new QualifiedName(name.schema() == null ? null : folded(name.schema()), folded(name.table()));
    }

    /** A schema's name as the file spells it. */
    static Optional<String> storedSchema(Session session, String schema) {
        return session
                .column("select schema_name from duckdb_schemas() where database_name = current_database()")
                .stream()
                .filter(stored -> folded(stored).equals(folded(schema)))
                .findFirst();
    }

    /** What DuckDB will call a file that does not exist yet. */
    static String databaseOf(Path file) {
        return String.valueOf(file.getFileName())
                .replaceFirst("^\\.*([^.]*).*", "$1")
                .replaceFirst("^main$", "main_db");
    }

    /** The first of a name's two parts may also be a database, and DuckDB refuses a name that could be either. */
    static List<NameLimit> limits(String database) {
        return List.of(
                NameLimit.of(
                        "(?i)^(temp|system|information_schema|pg_catalog)$",
                        "DuckDB keeps that name for itself",
                        Part.SCHEMA),
                NameLimit.of(
                        "(?i)^" + Pattern.quote(database) + "$",
                        "DuckDB calls the whole file by that name",
                        Part.SCHEMA));
    }
}
