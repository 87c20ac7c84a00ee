package dev.hindsight.warehouse;

import dev.hindsight.cdc.SqlType;

/** A warehouse column. Each engine has its own type for a {@link SqlType}; every column takes NULL. */
public record Column(String name, SqlType type) {}
