package dev.hindsight.warehouse.spark;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Shows Spark a warehouse's {@link BufferedTable}s, so that nothing which Spark writes is committed behind the journal's back. */
public final class BufferedCatalog implements TableCatalog {
    /** By catalog name. Spark makes its catalogs by reflection, and can hand them only text. */
    static final Map<String, Lake> LAKES = new ConcurrentHashMap<>();

    private String name = "";

    @Override
    public void initialize(String name, CaseInsensitiveStringMap options) {
        this.name = name;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Table loadTable(Identifier identifier) throws NoSuchTableException {
        BufferedTable buffered = requireNonNull(LAKES.get(name))
                .find(identifier.name())
                .orElseThrow(() -> new NoSuchTableException(identifier));
        return new SparkTable(buffered.table());
    }

    @Override
    public Identifier[] listTables(String[] namespace) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Table alterTable(Identifier identifier, TableChange... changes) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean dropTable(Identifier identifier) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void renameTable(Identifier from, Identifier to) {
        throw new UnsupportedOperationException();
    }
}
