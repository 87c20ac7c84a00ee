package dev.hindsight.released;

import dev.hindsight.cli.Cli;
import java.io.IOException;

class DuckDbFixtureWriter extends FixtureWriter {
    DuckDbFixtureWriter() {
        super("duckdb");
    }

    @Override
    protected String url() {
        return "jdbc:duckdb:warehouse.duckdb";
    }

    @Override
    protected void save(String url, Cli project) throws IOException, InterruptedException {
        project.run("backup", "backup").expect(0);
        super.save(url, project);
    }

    @Override
    protected String packing(String url) {
        return "gzip -9n <warehouse.duckdb >\"$OUT/warehouse.duckdb.gz\" && cp -R backup \"$OUT\"";
    }
}
