package dev.hindsight.released;

import java.io.IOException;

class PostgresFixtureTest extends JdbcFixtureContract {
    @Override
    protected Fixture unpack() throws IOException {
        return new PostgresFixture(folder);
    }
}
