package dev.hindsight.adopt;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.Draft;
import dev.hindsight.archive.KeyMap;
import dev.hindsight.archive.RowSink;
import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.archive.catalog.Provenance;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.audit.LastCommit;
import dev.hindsight.config.DimensionSettings;
import dev.hindsight.config.Mapping;
import dev.hindsight.dimension.Adoptable;
import dev.hindsight.dimension.Dimension;
import dev.hindsight.dimension.Dimensions;
import dev.hindsight.encoding.RowSpool;
import dev.hindsight.erase.EarlierErasures;
import dev.hindsight.fact.Star;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Distributed;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.jooq.TableLike;

/** An adoption whose old rows have been read, checked and tidied, and wait on disk. Only {@link #adopt} writes. */
public final class Adopter implements AutoCloseable {
    private final Archive archive;
    private final Warehouse warehouse;
    private final Mapping mapping;
    private final DimensionSettings settings;
    private final Reporter reporter;
    private final Adoptable target;
    private final ColumnMatch match;
    private final boolean replaces;
    private final Corrections corrections = new Corrections();
    private final ArchivedTable draft;
    private final RowSpool tidied;

    public Adopter(Archive archive, Mapping mapping, AdoptionRequest request, OldTable old, Reporter reporter) {
        this.archive = archive;
        this.mapping = mapping;
        this.reporter = reporter;
        warehouse = archive.warehouse();
        settings = requireNonNull(mapping.dimension());
        replaces = requireReplaceIfBuilt(request, old);
        target = Dimensions.open(archive).adoptable(mapping);
        match = ColumnMatch.of(request, settings.name(), target, old);
        LastCommit.Found cutover = request.cutover().resolve(archive, target.tables(), reporter);
        Instant now = Instant.now();
        OldTimes times = new OldTimes(request.zone() == null ? zoneOfTheSource() : request.zone(), inUtc(now));
        List<Adoptable.Column> columns = target.columns().stream()
                .filter(column -> match.oldNames().containsKey(column.name()))
                .toList();
        Draft table = archive.beginAdoption(
                settings.name(),
                columns.stream()
                        .map(column -> new Column(column.name(), column.type()))
                        .toList(),
                target.keyColumns());
        try (OldRows rows = new OldRows(warehouse, table.table(), old, match, times, reporter)) {
            rows.refuseRepeatedKey();
            if (rows.size() == 0) {
                reporter.warn("There are no rows in " + old.description() + ", so history begins at the cutover.");
            }
            draft = table.adopt(new Adoption(
                            table.table().id(),
                            settings.name(),
                            target.source().id(),
                            cutover.restores(),
                            cutover.lsn(),
                            cutover.time(),
                            new KeyMap(archive, target.source().id()).length(),
                            rows.highestKey(),
                            rows.soleSpecialKey(),
                            target.looseKey(),
                            columns.stream().map(target::recorded).toList(),
                            old.description(),
                            times.zone().getId(),
                            now))
                    .table();
            tidied = tidy(
                    rows,
                    new Tidier(
                            match.surrogateKey(),
                            draft.registration().key(),
                            times,
                            inUtc(cutover.time()),
                            corrections));
        }
    }

    private boolean requireReplaceIfBuilt(AdoptionRequest request, OldTable old) {
        String name = settings.name();
        Dimensions dimensions = Dimensions.open(archive);
        boolean dropped = dimensions.find(name).isEmpty()
                && dimensions.withDropped().stream().map(Dimension::name).anyMatch(name::equalsIgnoreCase);
        boolean built = dropped
                || dimensions.find(name).isPresent()
                || archive.adopted(name).isPresent();
        if (built && !request.replace()) {
            throw Failure.badInput(
                    name + (dropped ? " has been built before." : " is already built.")
                            + " Adopting will change its surrogate keys: Hindsight's facts"
                            + " get the new ones, and any other table that holds them will be wrong. Add --replace to accept that.");
        }
        if (!built && old instanceof OldWarehouseTable table && table.isNamed(name)) {
            throw Failure.badInput("The old table has the name that " + mapping.file() + " gives the dimension, and is"
                    + " only read. Give the dimension another name, or first rename the old table.");
        }
        return built;
    }

    private ZoneId zoneOfTheSource() {
        Provenance provenance = target.source().provenance();
        if (provenance == null) {
            throw Failure.badInput("The zone of the old table's times is not known. Give --time-zone, as in"
                    + " --time-zone Europe/Berlin, or set source.time_zone.");
        }
        return ZoneId.of(provenance.timeZone());
    }

    private RowSpool tidy(OldRows rows, Tidier tidier) {
        Shape shape = draft.shape();
        RowSpool spool =
                new RowSpool(shape.columns().stream().map(Shape.Slot::type).toList());
        try (Stages stages = new Stages(warehouse)) {
            EarlierErasures erased =
                    EarlierErasures.in(stages, archive, draft, rows.table(), settings.query(), target.tables());
            Runnable progress = reporter.counter("Tidying the old rows", 0);
            rows.forEachInOrder(target.looseKey(), (row, number, next) -> {
                tidier.tidy(row, next);
                List<String> columns = erased.columnsOf(number);
                if (columns.stream().anyMatch(column -> row.values()[shape.indexOf(column)] != null)) {
                    columns.forEach(column -> row.values()[shape.indexOf(column)] = null);
                    tidier.note(Correction.ERASED, row);
                }
                spool.add(row.values());
                progress.run();
            });
            return spool;
        } catch (RuntimeException e) {
            spool.close();
            throw e;
        }
    }

    /** Derives the dimension as it would be. */
    public AdoptionReport preview() {
        try (Stages stages = new Stages(warehouse)) {
            Archive.Staged staged = archive.stage(stages, draft, this::write);
            Stage versions = Dimensions.open(archive)
                    .previewAdoption(
                            stages, mapping, staged.table(), staged.rows().table());
            return report(versions.table());
        }
    }

    /** Stores the old rows, and builds the dimension on them. */
    public AdoptionReport adopt() {
        // With no transaction across tables the old rows cannot be taken back, so every refusal must come before them.
        AdoptionReport previewed = warehouse instanceof Distributed ? preview() : null;
        warehouse.atomically(() -> {
            archive.append(draft, this::write);
            try (Stages stages = new Stages(warehouse)) {
                new Star(archive).rebuildDimension(stages, mapping, false, reporter);
            }
            archive.recordHead();
        });
        return previewed == null ? report(warehouse.dialect().table(settings.name())) : previewed;
    }

    private void write(RowSink sink) {
        Runnable progress = reporter.counter("Adopting the old rows", 0);
        Shape shape = draft.shape();
        sink.begin(Stamp.ADOPTED);
        tidied.forEach(values -> {
            sink.add(OldRows.image(shape, values));
            progress.run();
        });
    }

    private AdoptionReport report(TableLike<?> versions) {
        Adoption adoption = requireNonNull(draft.adoption());
        new CutoverDifferences(
                        warehouse,
                        settings,
                        target,
                        List.copyOf(match.oldNames().keySet()),
                        adoption.cutover())
                .addTo(corrections, versions);
        return new AdoptionReport(
                adoption, match, tidied.size(), Sql.count(warehouse, Alias.of(versions, "v")), corrections, replaces);
    }

    private static LocalDateTime inUtc(Instant time) {
        return LocalDateTime.ofInstant(time, ZoneOffset.UTC);
    }

    @Override
    public void close() {
        tidied.close();
    }
}
