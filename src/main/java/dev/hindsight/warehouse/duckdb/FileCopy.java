package dev.hindsight.warehouse.duckdb;

import static dev.hindsight.warehouse.jdbc.StandardDialect.text;

import dev.hindsight.warehouse.jdbc.Session;
import dev.hindsight.warehouse.jdbc.SqlDialect;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.duckdb.DuckDBDriver;

/**
 * A warehouse file that is written in a private folder beside its place, and moved there whole. The writers' lock is
 * held meanwhile.
 */
final class FileCopy implements AutoCloseable {
    private final Path target;
    private final Path folder;
    private final Path newFile;

    /** Removes what a killed process has left. */
    FileCopy(DuckDbFile file) throws IOException {
        target = file.path();
        folder = file.beside(".new");
        newFile = folder.resolve(target.getFileName());
        close();
        Files.createDirectory(folder);
        if (Files.getFileAttributeView(folder, PosixFileAttributeView.class) != null) {
            Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
        }
    }

    /** DuckDB refuses for good a file whose making was cut short. */
    void writeEmpty(Properties settings) throws SQLException {
        new DuckDBDriver().connect(DuckDbFile.PREFIX + newFile, settings).close();
    }

    /** Copies what a query could see. Deleted rows, freed blocks and old statistics stay behind. */
    void writeFrom(Session session, SqlDialect sql) throws IOException {
        String source = session.column("select current_database()").get(0);
        String copy = sql.quote(source + "_copy");
        session.execute("checkpoint");
        session.execute("attach " + text(newFile.toString()) + " as " + copy + " (type duckdb)");
        session.execute("copy from database " + sql.quote(source) + " to " + copy + " (schema)");
        // DuckDB's own copy of the rows pays no heed to foreign keys. A table is made after those that it refers to.
        for (List<String> table : session.rows("select schema_name, table_name, contains(sql, ' GENERATED ALWAYS AS')"
                + " from duckdb_tables() where database_name = current_database() order by table_oid")) {
            String name = "." + sql.quote(table.get(0)) + "." + sql.quote(table.get(1));
            String original = sql.quote(source) + name;
            String columns = Boolean.parseBoolean(table.get(2))
                    ? sql.quoted(session.column(
                            "select distinct column_name from pragma_storage_info(" + text(original) + ")"))
                    : "*";
            if (!columns.isEmpty()) {
                session.execute("insert into " + copy + name + " by name select " + columns + " from " + original);
            }
        }
        session.execute("checkpoint " + copy);
        session.execute("detach " + copy);
        copyRights();
    }

    private void copyRights() throws IOException {
        PosixFileAttributeView rights = Files.getFileAttributeView(newFile, PosixFileAttributeView.class);
        if (rights != null) {
            PosixFileAttributes old = Files.readAttributes(target, PosixFileAttributes.class);
            rights.setPermissions(old.permissions());
            try {
                rights.setGroup(old.group());
                rights.setOwner(old.owner());
            } catch (FileSystemException notOursToGive) {
                // Only root gives a file away. The copy stays with the user who could write the original.
            }
        }
    }

    /** Nothing of ours has the target open. */
    void moveIn() throws IOException {
        Files.move(newFile, target, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void close() throws IOException {
        Files.deleteIfExists(newFile);
        Files.deleteIfExists(newFile.resolveSibling(newFile.getFileName() + ".wal"));
        Files.deleteIfExists(folder);
    }
}
