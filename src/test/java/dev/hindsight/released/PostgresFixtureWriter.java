package dev.hindsight.released;

import dev.hindsight.warehouse.TestEngine;

class PostgresFixtureWriter extends FixtureWriter {
    PostgresFixtureWriter() {
        super("postgresql");
    }

    @Override
    protected String url() {
        return TestEngine.POSTGRESQL.freshUrl(folder);
    }

    /** Without psql's own commands, so that JDBC can run it. */
    @Override
    protected String packing(String url) {
        return "pg_dump --inserts --no-owner '" + url.substring("jdbc:".length()) + "'"
                + " | grep -Ev '^.(un)?restrict ' | gzip -9n >\"$OUT/warehouse.sql.gz\"";
    }
}
