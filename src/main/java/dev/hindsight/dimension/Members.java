package dev.hindsight.dimension;

import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.config.DimensionSettings;
import dev.hindsight.query.LogOrder;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.TableDefinition;
import java.util.List;
import java.util.Optional;
import org.jooq.Select;
import org.jooq.TableLike;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** A dimension's rows as lookups read them: those that are stored, or those that a rebuild is about to store. */
public final class Members {
    public static final String ADOPTED = "adopted";
    public static final String INFERRED = "inferred";

    private final Dimension dimension;
    private final DimensionLayout layout;
    private final TableLike<?> rows;
    private final Openings openings;

    Members(Dimension dimension, DimensionLayout layout, TableLike<?> rows, Openings openings) {
        this.dimension = dimension;
        this.layout = layout;
        this.rows = rows;
        this.openings = openings;
    }

    public Dimension dimension() {
        return dimension;
    }

    public TableLike<?> rows() {
        return rows;
    }

    public TableDefinition tableDefinition() {
        return layout.tableDefinition();
    }

    /** The source, then the table of each join. */
    public List<ArchivedTable> tables() {
        return layout.tables();
    }

    public @Nullable Adoption adoption() {
        return layout.adoption();
    }

    /** The surrogate key of the unknown member: the mapping's, or else the only adopted one that could be it. */
    public Optional<Long> unknownKey() {
        return Optional.ofNullable(layout.settings().unknownMember())
                .map(DimensionSettings.UnknownMemberSettings::key)
                .or(() -> Optional.ofNullable(adoption()).map(Adoption::soleSpecialKey));
    }

    /** Each surrogate key as {@code keyName}, with the {@link LogOrder#ERA} that the source was in where it opened. */
    public Select<?> eras(String keyName) {
        Alias o = Alias.of(openings.all(), "opening");
        return DSL.select(o.get(Openings.OLD_KEY).as(keyName), o.get(LogOrder.ERA))
                .from(o.table());
    }
}
