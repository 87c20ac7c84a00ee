package dev.hindsight.example;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A table of an example's source. Its first column is an integer primary key. */
record Table(String schema, String name, int objectId, List<Column> columns, SortedMap<Integer, List<Object>> rows) {

    /** A column as the catalog describes it; what does not apply to its type is null. */
    record Column(String declaration) {
        private static final int MAX = -1;

        String name() {
            return word(0);
        }

        String type() {
            return word(1);
        }

        /** Declared as {@code name type computed}. CDC records such a column as NULL. */
        boolean isComputed() {
            return declaration.endsWith(" computed");
        }

        boolean isLargeObject() {
            return declaration.contains("(max)") || type().equals("geography");
        }

        Integer length() {
            if (isLargeObject()) {
                return MAX;
            }
            return type().equals("nvarchar") ? number(2) : null;
        }

        Integer precision() {
            return switch (type()) {
                case "int" -> 10;
                case "decimal" -> number(2);
                default -> null;
            };
        }

        Integer scale() {
            return switch (type()) {
                case "int" -> 0;
                case "decimal" -> number(3);
                default -> null;
            };
        }

        Integer timeDigits() {
            return switch (type()) {
                case "date" -> 0;
                case "datetime2" -> number(2);
                default -> null;
            };
        }

        private Integer number(int index) {
            return Integer.valueOf(word(index));
        }

        private String word(int index) {
            return declaration.split("[ (),]+")[index];
        }
    }

    /** @param columns as in {@code id int; price decimal(12, 2)} */
    static Table of(String schema, String name, int objectId, String columns) {
        List<Column> parsed = Stream.of(columns.split(";"))
                .map(String::strip)
                .map(Column::new)
                .toList();
        return new Table(schema, name, objectId, new ArrayList<>(parsed), new TreeMap<>());
    }

    String fullName() {
        return schema + "." + name;
    }

    String instance() {
        return schema + "_" + name;
    }

    String key() {
        return columns.get(0).name();
    }

    List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    /** Null also if there is no such row, as through a left join. */
    Object value(Object id, String column) {
        List<Object> row = id == null ? null : rows.get(id);
        return row == null ? null : row.get(columnNames().indexOf(column));
    }
}
