package dev.hindsight.warehouse.spark;

import dev.hindsight.released.Fixture;
import dev.hindsight.released.FixtureContract;
import java.io.IOException;

class SparkFormat2Test extends FixtureContract {
    @Override
    protected Fixture unpack() throws IOException {
        return new SparkFixture(Fixture.FORMAT_2, folder);
    }
}
