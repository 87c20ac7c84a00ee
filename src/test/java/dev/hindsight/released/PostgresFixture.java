package dev.hindsight.released;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hindsight.auditor.JdbcTables;
import dev.hindsight.auditor.Row;
import dev.hindsight.cli.Cli;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.zip.GZIPInputStream;

/** The released dump, restored into a new database of the tests' server. */
public final class PostgresFixture extends Fixture {
    private final String url;

    public PostgresFixture(Path folder) throws IOException {
        this(FORMAT_1, folder);
    }

    PostgresFixture(Path format, Path folder) throws IOException {
        super(format, "postgresql", folder);
        url = TestEngine.POSTGRESQL.freshUrl(folder);
        try (InputStream dump = new GZIPInputStream(open("warehouse.sql.gz"))) {
            TestEngine.execute(url, new String(dump.readAllBytes(), UTF_8));
        }
    }

    @Override
    public String url() {
        return url;
    }

    @Override
    public Map<String, List<Row>> tables() throws SQLException {
        return JdbcTables.read(url);
    }

    /** A role that may only select. Like everyone, it may make temporary tables. */
    @Override
    public Cli reader() {
        String role = "reader_" + UUID.randomUUID().toString().replace("-", "");
        TestEngine.execute(
                url,
                "create role " + role + " login",
                "revoke create on schema public from public",
                "grant select on all tables in schema public to " + role);
        if (!url.contains("user=postgres")) {
            throw new IllegalStateException("There is no user to replace in " + url);
        }
        return cli(url.replace("user=postgres", "user=" + role));
    }

    /** Every relation, and every row with the transaction that wrote it. */
    @Override
    public Map<String, ?> state() {
        String relations = "select quote_ident(relname) from pg_class where relnamespace = 'public'::regnamespace";
        Map<String, List<String>> state = new TreeMap<>();
        state.put("pg_class", TestEngine.column(url, relations + " order by 1"));
        for (String table : TestEngine.column(url, relations + " and relkind = 'r'")) {
            state.put(table, TestEngine.column(url, "select xmin || ' ' || t::text from " + table + " t order by 1"));
        }
        return state;
    }
}
