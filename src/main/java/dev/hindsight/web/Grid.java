package dev.hindsight.web;

import dev.hindsight.output.Text;
import java.util.List;

/** A table of values. */
record Grid(String caption, List<String> columns, List<List<Cell>> rows) {
    Grid {
        columns = columns.stream().map(Text::neutralised).toList();
    }
}
