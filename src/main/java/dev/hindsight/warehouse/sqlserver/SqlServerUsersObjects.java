package dev.hindsight.warehouse.sqlserver;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Alterations;
import dev.hindsight.warehouse.ForeignTable.Reading;
import dev.hindsight.warehouse.Reference;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.jdbc.Session;
import dev.hindsight.warehouse.jdbc.UsersObjects;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

record SqlServerUsersObjects(Session session, SqlServerDialect sql, SqlServerTables catalog, DefaultSchema schema)
        implements UsersObjects {
    @Override
    public List<List<String>> tables() {
        return session.rows("select schema_name(schema_id), name from sys.objects where type in (N'U', N'V')");
    }

    /** The cast makes UTF-16 of any text, which is how {@link SqlServerRows} reads it. */
    @Override
    public List<Reading> readings(String table) {
        List<Reading> readings = new ArrayList<>();
        catalog.declaredColumns(table).forEach((name, declared) -> {
            SqlType type = declared.orElse(SqlType.TEXT);
            boolean asStored = type.family() != SqlType.Family.TEXT && type.equals(SqlServerDialect.stored(type));
            readings.add(new Reading(name, type, asStored ? "{0}" : "cast({0} as " + sql.typeName(type) + ")"));
        });
        return readings;
    }

    @Override
    public List<Reference> referencesTo(String table) {
        return keys("k.is_disabled = 0 and k.referenced_object_id = " + catalog.objectId(table));
    }

    private List<Reference> keys(String condition) {
        return UsersObjects.references(
                session.rows("select k.name, schema_name(k.schema_id), object_name(k.parent_object_id),"
                        + " case k.delete_referential_action when 0 then 0 else 1 end, a.name, b.name"
                        + " from sys.foreign_keys as k"
                        + " join sys.foreign_key_columns as p on p.constraint_object_id = k.object_id"
                        + " join sys.columns as a on a.object_id = p.parent_object_id and a.column_id = p.parent_column_id"
                        + " join sys.columns as b on b.object_id = p.referenced_object_id"
                        + " and b.column_id = p.referenced_column_id"
                        + " where " + condition + " order by k.object_id, p.constraint_column_id"),
                schema.name());
    }

    /** The server changes no column at either end of a key, even of a disabled one. */
    @Override
    public List<String> obstaclesToReplacing(TableDefinition table) {
        Alterations changes =
                Alterations.of(table, catalog.columns(table.name()), (type, column) -> type.map(sql::typeName)
                        .equals(Optional.of(sql.typeName(column.type()))));
        List<String> obstacles = new ArrayList<>(obstacles(changes, "referenced_object_id", Reference::referenced));
        obstacles.addAll(obstacles(changes, "parent_object_id", Reference::columns));
        return obstacles;
    }

    private List<String> obstacles(Alterations changes, String end, Function<Reference, List<String>> columns) {
        List<String> obstacles = new ArrayList<>();
        for (Reference key : keys("k." + end + " = " + catalog.objectId(changes.table()))) {
            for (String column : columns.apply(key)) {
                boolean goes = changes.added().contains(column);
                if (goes || changes.retyped().contains(column)) {
                    obstacles.add(UsersObjects.needsColumn(key, changes.table(), column, goes));
                }
            }
        }
        return obstacles;
    }
}
