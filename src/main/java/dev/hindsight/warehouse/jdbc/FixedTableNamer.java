package dev.hindsight.warehouse.jdbc;

import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.TableDefinition;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import liquibase.database.Database;
import liquibase.sql.visitor.AbstractSqlVisitor;

/** Puts the warehouse's schema before the fixed tables in a change set, whose released files have only bare names. */
public final class FixedTableNamer extends AbstractSqlVisitor {
    private final SqlDialect sql;
    private final Pattern names;

    public FixedTableNamer(SqlDialect sql, Formats formats) {
        this.sql = sql;
        names = Pattern.compile(
                formats.tables().stream().map(TableDefinition::name).collect(Collectors.joining("|", "\\b(", ")\\b")));
    }

    @Override
    public String modifySql(String statement, Database database) {
        return names.matcher(statement).replaceAll(name -> Matcher.quoteReplacement(sql.quoteTable(name.group())));
    }

    @Override
    public String getName() {
        return "fixedTableNamer";
    }
}
