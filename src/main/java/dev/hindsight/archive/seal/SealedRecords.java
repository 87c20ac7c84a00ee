package dev.hindsight.archive.seal;

import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.archive.catalog.Ddl;
import dev.hindsight.archive.catalog.ErasedKey;
import dev.hindsight.archive.catalog.Erasure;
import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.warehouse.codec.RecordTable;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A kind of record that is numbered from 1 within its source table, never changes, and has a seal of its own.
 * docs/architecture.md lists the steps for a new kind.
 *
 * @param noun what a message calls one
 * @param of a source table's records of this kind, in the order of their numbers
 */
public record SealedRecords<R>(
        Seal.Kind kind, String noun, RecordTable<R> table, String numberColumn, Function<ArchivedTable, List<R>> of) {

    /** In the order in which one commit seals them. */
    public static final List<SealedRecords<?>> ALL = List.of(
            new SealedRecords<>(Seal.Kind.SHAPE, "Shape", Shape.TABLE, "shape_id", ArchivedTable::shapes),
            new SealedRecords<>(Seal.Kind.DDL, "DDL statement", Ddl.TABLE, "ddl_number", ArchivedTable::ddl),
            new SealedRecords<>(Seal.Kind.GAP, "Gap", Gap.TABLE, "gap_number", ArchivedTable::gaps),
            new SealedRecords<>(Seal.Kind.ERASURE, "Erasure", Erasure.TABLE, "erasure_number", ArchivedTable::erasures),
            new SealedRecords<>(
                    Seal.Kind.ERASED_KEY,
                    "Erased key",
                    ErasedKey.TABLE,
                    "entry_number",
                    table -> Erasure.steps(table.erasures())),
            new SealedRecords<>(
                    Seal.Kind.ADOPTION, "Adoption", Adoption.TABLE, "adoption_number", table -> Stream.ofNullable(
                                    table.adoption())
                            .toList()));
}
