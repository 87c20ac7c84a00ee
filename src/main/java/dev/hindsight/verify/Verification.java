package dev.hindsight.verify;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.LateExclusions;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.seal.Head;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.dimension.DerivedTable;
import dev.hindsight.fact.Fact;
import dev.hindsight.fact.Star;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Checks a warehouse against itself, and against a head that was kept elsewhere. It writes nothing. */
public final class Verification {
    private final Archive archive;
    private final Warehouse warehouse;
    private final Reporter reporter;
    private final Consumer<Finding> out;

    public Verification(Archive archive, Reporter reporter, Consumer<Finding> out) {
        this.archive = archive;
        this.reporter = reporter;
        this.out = out;
        warehouse = archive.warehouse();
    }

    /**
     * Returns the tables whose seals hold.
     *
     * @param head in lower-case hex; it covers every table, so all must be given
     */
    public List<ArchivedTable> run(List<ArchivedTable> tables, @Nullable String head) {
        Star star = new Star(archive);
        RecordDigests records = RecordDigests.read(warehouse);
        List<ArchivedTable> sound = new ArrayList<>();
        List<ArchivedTable> checked = new ArrayList<>();
        for (ArchivedTable table : tables) {
            checked.add(table);
            if (check(table, records)) {
                sound.add(table);
            }
            // Each dimension and fact as soon as the last of its tables has been checked.
            for (DerivedTable derived : star.all()) {
                ToLongFunction<List<ArchivedTable>> its = among -> among.stream()
                        .filter(each -> star.withDimensions(derived).stream().anyMatch(part -> part.restsOn(each)))
                        .count();
                if (its.applyAsLong(List.of(table)) > 0 && its.applyAsLong(tables) == its.applyAsLong(checked)) {
                    check(derived, star, its.applyAsLong(sound) == its.applyAsLong(checked));
                }
            }
        }
        checkForLostTables();
        HeadCheck heads = new HeadCheck(archive, out);
        if (head == null) {
            heads.checkLatest();
        } else {
            heads.check(head, sound.size() == archive.allTables().size());
        }
        return sound;
    }

    /** Only compares the tables with their seals, and of their rows only those that are not known to be sound. */
    public void checkSeals(Function<ArchivedTable, Checked> sound) {
        RecordDigests records = RecordDigests.read(warehouse);
        for (ArchivedTable table : archive.allTables()) {
            new SealCheck(archive, table, records, new Findings(Finding.Check.SEALS, table.name(), out), reporter)
                    .run(sound.apply(table));
        }
        checkForLostTables();
    }

    /** The head as it stands, unless a load was cut off before recording it, so that it could not be checked later. */
    public Optional<Head> currentHead() {
        return archive.head().filter(head -> head.isRecorded(warehouse));
    }

    private boolean check(ArchivedTable table, RecordDigests records) {
        Findings seals = new Findings(Finding.Check.SEALS, table.name(), out);
        new SealCheck(archive, table, records, seals, reporter).run(Checked.NOTHING);
        GapNotes.open(table, seals);
        if (!seals.isClean()) {
            new Findings(Finding.Check.BEFORE_IMAGES, table.name(), out)
                    .skipped("Before images and dimensions are not compared with a damaged archive.");
            return false;
        }
        if (table.adoption() != null) {
            return true;
        }
        GapNotes.recorded(table, seals);
        LateExclusions.in(table).ifPresent(seals::note);
        try (Stages stages = new Stages(warehouse)) {
            new BeforeImageCheck(stages, table, new Findings(Finding.Check.BEFORE_IMAGES, table.name(), out)).run();
        }
        return true;
    }

    private void check(DerivedTable derived, Star star, boolean archivesAreSound) {
        Findings findings = new Findings(
                derived instanceof Fact ? Finding.Check.FACT : Finding.Check.DIMENSION,
                archive.find(derived.tableId()).map(ArchivedTable::name).orElse(null),
                out);
        if (archivesAreSound) {
            try (Stages stages = new Stages(warehouse)) {
                new DerivedCheck(stages, derived, findings).run(star, archive);
            }
        } else if (derived instanceof Fact || derived.allMarks().size() > 1) {
            findings.skipped(derived.name() + " is not compared, as it rests on a damaged archive.");
        }
    }

    private void checkForLostTables() {
        Findings findings = new Findings(Finding.Check.SEALS, null, out);
        Field<Long> id = FixedColumns.number(FixedColumns.TABLE_ID);
        Condition unknown = DSL.and(archive.allTables().stream()
                .map(table -> id.ne(DSL.inline((long) table.id())))
                .toList());
        for (TableDefinition fixed : List.of(FixedTables.SEALS, FixedTables.DIMENSIONS)) {
            Sql.forEach(
                    warehouse,
                    DSL.selectDistinct(id)
                            .from(warehouse.dialect().table(fixed.name()))
                            .where(unknown),
                    List.of(SqlType.BIGINT),
                    row -> findings.fault(
                            fixed.name() + " has rows of table " + row[0] + ", which is missing from hindsight_tables.",
                            Findings.RESTORE_A_BACKUP));
        }
    }
}
