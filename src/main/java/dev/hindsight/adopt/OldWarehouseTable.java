package dev.hindsight.adopt;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.encoding.RowSpool;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.ForeignTable;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.jooq.Select;
import org.jspecify.annotations.Nullable;

/** The old table, in the warehouse's own database. It is only read. */
public final class OldWarehouseTable implements OldTable {
    private final Warehouse warehouse;
    private final ForeignTable table;

    public OldWarehouseTable(Warehouse warehouse, String typed) {
        this.warehouse = warehouse;
        String unquoted = typed.strip().replaceAll("(?<=^|\\.)(?:\\[([^]]*)]|\"([^\"]*)\")(?=\\.|$)", "$1$2");
        table = warehouse
                .columnsOf(unquoted)
                .orElseThrow(() -> Failure.badInput("--table: the warehouse's database has no table or view " + typed
                        + " that this login can see. Write it as TABLE or SCHEMA.TABLE. If it is in another database,"
                        + " save it as CSV and give --file."));
    }

    boolean isNamed(String name) {
        return warehouse.exists(name)
                && warehouse
                        .columnsOf(name)
                        .filter(other -> other.name().equals(table.name()))
                        .isPresent();
    }

    @Override
    public String description() {
        return "the table " + table.name();
    }

    @Override
    public List<String> columnNames() {
        return Sql.names(table.columns());
    }

    /** The rows wait on disk, since the warehouse cannot fill a stage while it answers a query. */
    @Override
    public Reading read(List<Column> columns, List<String> times) {
        List<String> wanted =
                Stream.concat(Sql.names(columns).stream(), times.stream()).toList();
        List<String> names = wanted.stream().distinct().toList();
        List<SqlType> types = names.stream()
                .map(name -> table.columns().get(columnNames().indexOf(name)).type())
                .toList();
        int[] places = wanted.stream().mapToInt(names::indexOf).toArray();
        int surrogateKey = places[columns.size() - 1];
        Select<?> all = table.select(warehouse.dialect(), names);
        RowSpool spool = new RowSpool(types);
        try {
            Sql.forEach(warehouse, all, types, spool::add);
        } catch (RuntimeException e) {
            spool.close();
            throw e;
        }
        return new Reading() {
            @Override
            public void forEach(ObjLongConsumer<@Nullable Object[]> visitor) {
                long number = 0;
                for (@Nullable Object[] stored : spool) {
                    @Nullable Object[] row = new Object[places.length];
                    for (int i = 0; i < row.length; i++) {
                        Object value = stored[places[i]];
                        try {
                            row[i] = value == null
                                    ? null
                                    : i < columns.size()
                                            ? as(columns.get(i).type(), value, types.get(places[i]))
                                            : asTime(value);
                        } catch (IllegalArgumentException e) {
                            throw Failure.badInput(table.name() + ", the row with " + names.get(surrogateKey) + " "
                                    + stored[surrogateKey] + ", column " + wanted.get(i) + ": " + e.getMessage()
                                    + ". Fix the row, or adopt a view that converts the column.");
                        }
                    }
                    visitor.accept(row, ++number);
                }
            }

            @Override
            public void close() {
                spool.close();
            }
        };
    }

    /** By way of text, which gives the exact value or refuses, as for a file. */
    private static @Nullable Object as(SqlType wanted, Object value, SqlType stored) {
        if (wanted.equals(stored)) {
            return value;
        }
        if (value instanceof String text && text.isBlank() && wanted.family() != SqlType.Family.TEXT) {
            return null;
        }
        if (value instanceof OffsetDateTime && wanted.family() == SqlType.Family.TIMESTAMP) {
            throw new IllegalArgumentException("the time has a zone, and the dimension's " + wanted + " has none");
        }
        Object plain = value instanceof Boolean bit ? (Object) (bit ? 1 : 0) : value;
        if (plain instanceof Double || plain instanceof Float) {
            plain = new BigDecimal(plain.toString()).stripTrailingZeros();
        } else if (plain instanceof BigDecimal number && wanted.family() != SqlType.Family.TEXT) {
            plain = number.stripTrailingZeros();
        }
        return ValueText.parse(ValueText.format(plain), wanted);
    }

    private static @Nullable Object asTime(Object value) {
        if (value instanceof LocalDateTime || value instanceof OffsetDateTime) {
            return value;
        }
        String text = ValueText.format(value);
        return text.isBlank() ? null : ValueText.parseAnyTime(text);
    }

    @Override
    public String place(long number) {
        return table.name();
    }
}
