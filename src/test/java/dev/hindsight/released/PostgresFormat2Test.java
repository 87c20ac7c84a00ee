package dev.hindsight.released;

import java.io.IOException;

class PostgresFormat2Test extends FixtureContract {
    @Override
    protected Fixture unpack() throws IOException {
        return new PostgresFixture(Fixture.FORMAT_2, folder);
    }
}
