package dev.hindsight.warehouse.sqlserver;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.jdbc.JdbcRows;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jooq.impl.QOM;
import org.jspecify.annotations.Nullable;

/** A streaming result that avoids the driver's lossy conversions, and is cheap to leave early. */
final class SqlServerRows implements Rows {
    /** A result that ends within this many rows is read to its end, which costs less than a cancellation. */
    private static final int SHORT_REST = 16;

    private final SqlServerSession session;
    private final Rows rows;
    private boolean ended;

    SqlServerRows(SqlServerSession session, String query, List<SqlType> types) {
        this.session = session;
        List<JdbcRows.Reader> readers = new ArrayList<>();
        int added = types.size();
        for (SqlType type : types) {
            readers.add(
                    switch (type.family()) {
                        case TEXT -> SqlServerRows::text;
                        case OFFSET_TIMESTAMP -> offsetTime(++added, type);
                        default -> JdbcRows.reader(type);
                    });
        }
        rows = JdbcRows.open(session, query, 0, readers, () -> {});
    }

    /** Adds a column of text for each {@code datetimeoffset}, which the driver would take through the Julian calendar. */
    static Select<?> withOffsetTimesAsText(Select<?> query, List<SqlType> types) {
        List<Integer> offsetTimes = IntStream.range(0, types.size())
                .filter(i -> types.get(i).family() == SqlType.Family.OFFSET_TIMESTAMP)
                .boxed()
                .toList();
        if (offsetTimes.isEmpty()) {
            return query;
        }
        // A union can only be added to from outside, and an ordered query only from inside.
        Select<?> base = query;
        if (query.$orderBy().isEmpty()) {
            List<String> names =
                    IntStream.range(0, types.size()).mapToObj(i -> "c" + i).toList();
            base = DSL.select(names.stream()
                            .map(name -> DSL.field(DSL.name(name)))
                            .toList())
                    .from(query.asTable("q", names));
        }
        List<Field<?>> fields = new ArrayList<>(base.getSelect());
        for (int i : offsetTimes) {
            Field<?> time = fields.get(i) instanceof QOM.FieldAlias<?> alias ? alias.$field() : fields.get(i);
            fields.add(DSL.field("cast({0} as nvarchar(34))", time));
        }
        return base.$select(fields);
    }

    private static @Nullable String text(ResultSet result, int column) throws SQLException {
        // SQL Server stores half a surrogate pair, and Java's decoder would replace it. All text here is UTF-16.
        byte[] units = result.getBytes(column);
        return units == null
                ? null
                : ByteBuffer.wrap(units)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .asCharBuffer()
                        .toString();
    }

    private static JdbcRows.Reader offsetTime(int textColumn, SqlType type) {
        return (result, unused) -> {
            String text = result.getString(textColumn);
            return text == null ? null : ValueText.parse(text, type);
        };
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        // A result that failed has ended too.
        ended = true;
        @Nullable Object[] row = rows.next();
        ended = row == null;
        return row;
    }

    @Override
    public void close() {
        try (rows) {
            for (int i = 0; i < SHORT_REST && !ended; i++) {
                next();
            }
            if (!ended) {
                ended = true;
                session.cancel();
            }
        }
    }
}
