package dev.hindsight.standin.sql;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.h2.command.query.AllColumnsForPlan;
import org.h2.engine.SessionLocal;
import org.h2.index.Cursor;
import org.h2.index.Index;
import org.h2.index.VirtualTableIndex;
import org.h2.result.Row;
import org.h2.result.SearchRow;
import org.h2.result.SortOrder;
import org.h2.schema.Schema;
import org.h2.table.IndexColumn;
import org.h2.table.TableFilter;
import org.h2.table.VirtualTable;
import org.h2.value.Value;
import org.jspecify.annotations.Nullable;

/** Shows a {@link Relation} to H2 without copying it, so a scan sees what happens meanwhile. */
final class JavaTable extends VirtualTable {
    private static final long ASSUMED_ROWS = 100_000;

    private final Relation relation;
    private final Index index;

    JavaTable(Schema schema, String name, Relation relation) {
        super(schema, 0, name);
        this.relation = relation;
        setColumns(relation.columns().stream()
                .map(column -> new org.h2.table.Column(column.name(), H2Types.of(column.type())))
                .toArray(org.h2.table.Column[]::new));
        index = new ClusteredIndex(IndexColumn.wrap(
                relation.clusteredBy().stream().map(this::getColumn).toArray(org.h2.table.Column[]::new)));
    }

    DataType typeOf(String column) {
        return relation.columns().get(getColumn(column).getColumnId()).type();
    }

    @Override
    public Index getScanIndex(SessionLocal session) {
        return index;
    }

    /** H2 takes the first index for the plain scan, and looks for a better one after it. */
    @Override
    public ArrayList<Index> getIndexes() {
        return new ArrayList<>(relation.clusteredBy().isEmpty() ? List.of() : List.of(index, index));
    }

    @Override
    public long getMaxDataModificationId() {
        return Long.MAX_VALUE;
    }

    @Override
    public boolean isDeterministic() {
        return false;
    }

    @Override
    public boolean canGetRowCount(SessionLocal session) {
        return false;
    }

    @Override
    public long getRowCount(SessionLocal session) {
        return ASSUMED_ROWS;
    }

    @Override
    public long getRowCountApproximation(SessionLocal session) {
        return ASSUMED_ROWS;
    }

    private final class ClusteredIndex extends VirtualTableIndex {
        ClusteredIndex(IndexColumn[] columns) {
            super(JavaTable.this, "clustered", columns);
        }

        @Override
        public Cursor find(SessionLocal session, SearchRow first, SearchRow last, boolean reverse) {
            return new RowCursor(
                    session,
                    relation.scan().rows(bound(reverse ? last : first), bound(reverse ? first : last), reverse));
        }

        private byte @Nullable [] bound(@Nullable SearchRow row) {
            Value value = row == null || columnIds.length == 0 ? null : row.getValue(columnIds[0]);
            if (value != null && org.h2.value.DataType.isNumericType(value.getValueType())) {
                return ByteBuffer.allocate(Long.BYTES).putLong(value.getLong()).array();
            }
            return value == null ? null : value.getBytesNoCopy();
        }

        @Override
        public double getCost(
                SessionLocal session,
                int[] masks,
                TableFilter[] filters,
                int filter,
                SortOrder order,
                AllColumnsForPlan columns) {
            return getCostRangeIndex(masks, ASSUMED_ROWS, filters, filter, order, true, columns);
        }

        /** H2 sorts by an index only if it has a definition. */
        @Override
        public String getCreateSQL() {
            return "";
        }
    }

    private static final class RowCursor implements Cursor {
        private final SessionLocal session;
        private final Iterator<@Nullable Object[]> rows;
        private @Nullable Row current;

        RowCursor(SessionLocal session, Iterator<@Nullable Object[]> rows) {
            this.session = session;
            this.rows = rows;
        }

        @Override
        public boolean next() {
            if (!rows.hasNext()) {
                return false;
            }
            @Nullable Object[] row = rows.next();
            Value[] values = new Value[row.length];
            for (int i = 0; i < row.length; i++) {
                values[i] = H2Types.toValue(session, row[i]);
            }
            current = Row.get(values, 1);
            return true;
        }

        @Override
        public @Nullable Row get() {
            return current;
        }

        @Override
        public @Nullable SearchRow getSearchRow() {
            return current;
        }

        @Override
        public boolean previous() {
            throw new UnsupportedOperationException();
        }
    }
}
