package dev.hindsight.audit;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.ArchiveDamage;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.Editors;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out which tables, columns and editors a question is about. */
final class Subjects {
    private final Archive archive;
    private final Editors editors;
    private final Notices notices;
    private final Set<Integer> withEditors = new HashSet<>();

    Subjects(Archive archive, Editors editors, Notices notices) {
        this.archive = archive;
        this.editors = editors;
        this.notices = notices;
    }

    boolean namesEditors(ArchivedTable table) {
        return withEditors.contains(table.id());
    }

    /** A table that someone has taken rows or columns from would give wrong answers. */
    ArchivedTable checked(TableName name) {
        ArchivedTable table = archive.table(name);
        new ArchiveDamage(archive.warehouse(), true)
                .check(table, loss -> notices.give(Notice.Kind.DAMAGE, loss.getMessage()));
        return table;
    }

    /** The one that is named, or else all. */
    List<ArchivedTable> tables(@Nullable TableName name, List<String> columns) {
        if (name != null) {
            return List.of(checked(name));
        }
        requireSomewhere(columns);
        return archive.tables().stream().map(table -> checked(table.name())).toList();
    }

    void requireSomewhere(List<String> columns) {
        List<String> known = archive.tables().stream()
                .flatMap(table -> table.columnNames().stream())
                .toList();
        for (String name : columns) {
            if (Projection.find(known, name).isEmpty()) {
                throw Projection.unknown("The warehouse", name, known);
            }
        }
    }

    /** Those of some columns that a table has. */
    static List<String> own(ArchivedTable table, List<String> columns) {
        return columns.stream()
                .filter(name -> Projection.find(table.columnNames(), name).isPresent())
                .toList();
    }

    /** @param several whether a table that has none of the chosen columns is left out, and not refused */
    List<Projection> projections(List<ArchivedTable> tables, Narrowing narrowing, boolean several) {
        List<Projection> projections = new ArrayList<>();
        List<String> withoutEditor = new ArrayList<>();
        for (ArchivedTable table : tables) {
            List<String> columns = several ? own(table, narrowing.columns()) : narrowing.columns();
            if (columns.isEmpty() == narrowing.columns().isEmpty()) {
                Editor editor = Editor.of(editors, table, narrowing.by(), notices);
                if (editor != null) {
                    withEditors.add(table.id());
                }
                if (editor == null && narrowing.by() != null) {
                    withoutEditor.add(table.name().toString());
                } else {
                    projections.add(new Projection(table, columns, editor, notices));
                }
            }
        }
        if (!withoutEditor.isEmpty()) {
            if (projections.isEmpty()) {
                throw Editor.noneIn(String.join(", ", withoutEditor));
            }
            notices.give(
                    Notice.Kind.EDITOR,
                    "Who made a change is unknown in " + String.join(", ", withoutEditor)
                            + ", so those changes are left out.");
        }
        return projections;
    }
}
