package dev.hindsight.warehouse.spark;

import dev.hindsight.auditor.Row;
import dev.hindsight.released.Fixture;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.compressors.xz.XZCompressorInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.ByteBuffers;

/**
 * The released Iceberg tables, byte for byte. Iceberg stores whole paths, so the release wrote them under {@link #LAKE},
 * a name of Hadoop's own ViewFs. This mounts that name on the unpacked folder, and changes no file.
 */
final class SparkFixture extends Fixture {
    private static final String LAKE = "viewfs://released/lake";

    private final Path folder;

    SparkFixture(Path format, Path folder) throws IOException {
        super(format, "spark", folder);
        this.folder = folder;
        try (TarArchiveInputStream tar = new TarArchiveInputStream(new XZCompressorInputStream(open("lake.tar.xz")))) {
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                if (entry.isDirectory()) {
                    Files.createDirectories(entry.resolveIn(folder));
                } else {
                    Files.copy(tar, entry.resolveIn(folder));
                }
            }
        }
    }

    private static Map<String, String> mount(Path folder) {
        Map<String, String> mount = new TreeMap<>();
        mount.put(
                "fs.viewfs.mounttable.released.link./lake",
                folder.resolve("lake").toUri().toString());
        // Hadoop would otherwise keep the first test's mount for all the others.
        mount.put("fs.viewfs.impl.disable.cache", "true");
        return mount;
    }

    @Override
    public String url() {
        return url(folder);
    }

    /** Other settings mean another Spark context, and a local one starts soonest. */
    static String url(Path folder) {
        return mount(folder).entrySet().stream()
                .map(setting -> ";spark.hadoop." + setting.getKey() + "=" + setting.getValue())
                .collect(Collectors.joining("", "spark:" + LAKE + ";master=local[2]", ""));
    }

    /** By stock Iceberg. */
    @Override
    public Map<String, List<Row>> tables() throws IOException {
        Configuration hadoop = new Configuration();
        mount(folder).forEach(hadoop::set);
        Map<String, List<Row>> tables = new TreeMap<>();
        try (HadoopCatalog catalog = new HadoopCatalog(hadoop, LAKE)) {
            for (TableIdentifier name : catalog.listTables(Namespace.of("hindsight"))) {
                tables.put(name.name(), rows(catalog.loadTable(name)));
            }
        }
        return tables;
    }

    private static List<Row> rows(Table table) throws IOException {
        List<Row> rows = new ArrayList<>();
        try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
            for (Record record : records) {
                Map<String, Object> cells = new LinkedHashMap<>();
                table.schema().columns().forEach(column -> {
                    Object cell = record.getField(column.name());
                    cells.put(column.name(), cell instanceof ByteBuffer bytes ? ByteBuffers.toByteArray(bytes) : cell);
                });
                rows.add(new Row(cells));
            }
        }
        return rows;
    }
}
