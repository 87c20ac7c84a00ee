package dev.hindsight.released;

import java.io.IOException;

class DuckDbFixtureTest extends JdbcFixtureContract {
    @Override
    protected Fixture unpack() throws IOException {
        return new DuckDbFixture(folder);
    }
}
