package dev.hindsight.warehouse.spark;

import dev.hindsight.released.FixtureWriter;
import java.io.IOException;
import java.nio.file.Files;

class SparkFixtureWriter extends FixtureWriter {
    SparkFixtureWriter() {
        super("spark");
    }

    @Override
    protected String url() throws IOException {
        Files.createDirectory(folder.resolve("lake"));
        return SparkFixture.url(folder);
    }

    @Override
    protected String packing(String url) {
        return "tar --sort=name --owner=0 --group=0 --numeric-owner -cf - lake | xz >\"$OUT/lake.tar.xz\"";
    }
}
