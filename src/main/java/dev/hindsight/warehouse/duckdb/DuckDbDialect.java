package dev.hindsight.warehouse.duckdb;

import dev.hindsight.warehouse.jdbc.StandardDialect;

final class DuckDbDialect extends StandardDialect {
    @Override
    protected String bytes(String hex) {
        return "unhex('" + hex + "')";
    }

    @Override
    protected String hexTemplate() {
        return "hex({0})";
    }
}
