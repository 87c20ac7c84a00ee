package dev.hindsight.standin.sql;

import java.util.List;

public record Column(String name, DataType type) {
    /** Reads a list such as {@code id int, name nvarchar(50)}. */
    public static List<Column> parseAll(String definitions) {
        return Token.split(Token.parse(definitions), ",").stream()
                .map(one -> new Column(one.get(0).text(), DataType.parse(one.subList(1, one.size()))))
                .toList();
    }
}
