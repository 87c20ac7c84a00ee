package dev.hindsight.example;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** A table of the shop. Its first column is an integer primary key. */
record Table(String name, int objectId, List<Column> columns, SortedMap<Integer, List<Object>> rows) {

    /** A column as the catalog describes it; what does not apply to its type is null. */
    record Column(String name, String type, Integer length, Integer precision, Integer scale, Integer timeDigits) {
        static Column integer(String name) {
            return new Column(name, "int", null, 10, 0, null);
        }

        static Column text(String name, int length) {
            return new Column(name, "nvarchar", length, null, null, null);
        }

        static Column amount(String name) {
            return new Column(name, "decimal", null, 12, 2, null);
        }

        static Column time(String name) {
            return new Column(name, "datetime2", null, null, null, 3);
        }

        String declaration() {
            return name + " " + type
                    + switch (type) {
                        case "nvarchar" -> "(" + length + ")";
                        case "decimal" -> "(" + precision + ", " + scale + ")";
                        case "datetime2" -> "(" + timeDigits + ")";
                        default -> "";
                    };
        }
    }

    Table(String name, int objectId, Column... columns) {
        this(name, objectId, new ArrayList<>(List.of(columns)), new TreeMap<>());
    }

    String instance() {
        return "dbo_" + name;
    }

    List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    Object value(int id, String column) {
        return rows.get(id).get(columnNames().indexOf(column));
    }
}
