package dev.hindsight.warehouse;

import dev.hindsight.config.WarehouseSettings;

/** An engine whose libraries are too large for the default build. The build that has them lists it as a service. */
public interface OptionalEngine {
    boolean accepts(String url);

    Warehouse open(WarehouseSettings settings, boolean writable);
}
