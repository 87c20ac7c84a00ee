package dev.hindsight.example;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Generates the second example: a year of an importer's trade with an old warehouse, and then two days under CDC. */
public final class Wwi {
    static final Path FOLDER = Path.of("example/wide-world-importers");

    /** What the warehouse should show after a commit, by business key. */
    record Truth(Map<Integer, List<Object>> customers, Map<Integer, List<Object>> items) {}

    /** An order line as it last stood, and what its keys are looked up by. */
    record Line(List<Object> values, int customer, int item, LocalDateTime edited) {}

    private static final int CLERK = 1;
    private static final int EACH = 1;
    private static final int CARTON = 2;
    private static final int BAG = 3;

    /** By their paths under {@link #FOLDER}. */
    final Map<String, String> files = new TreeMap<>();

    final NavigableMap<LocalDateTime, Truth> truth = new TreeMap<>();

    /** Those that the source held at some time under CDC. */
    final Map<Integer, Line> lines = new TreeMap<>();

    /** The old Customer dimension as the package's last run left it. */
    List<OldWarehouse.Version> oldCustomers;

    LocalDateTime lastRun;
    LocalDateTime captureStart;

    private final WwiSource source = new WwiSource();
    private final Server server = source.server;
    private final OldWarehouse old = new OldWarehouse(source);
    private LocalDateTime now;
    private String stamp;
    private int lastLine;

    Wwi() {
        files.put("old/tables.sql", OldWarehouse.schema());
        opening();
        lastYear();
        captureStart = LocalDateTime.parse("2026-03-02T08:00");
        server.enableCapture(captureStart);
        lines.keySet().retainAll(source.lines.rows().keySet());
        firstDay();
        secondDay();
    }

    /** Rewrites the example's generated files; run it in the project's top folder. */
    public static void main(String[] args) throws IOException {
        Export.write(FOLDER, new Wwi().files);
    }

    private void opening() {
        commit("2025-01-06T09:00", () -> {
            List.of("Ines Varga", "Tomás Reyes", "Mei Okafor", "Liam O'Dell", "Zoë Brandt")
                    .forEach(this::addPerson);
            addNames(source.groups, "Kite Stores", "Marble Run");
            addNames(source.categories, "Toy Shop", "Kiosk", "Museum");
            addNames(source.colors, "Red", "Blue");
            addNames(source.packages, "Each", "Carton", "Bag");
            addCustomer(1, "Kite Stores (Head Office)", 1, 1, 1, 2);
            addCustomer(2, "Kite Stores (Dunmore)", 1, 1, 1, 3);
            addCustomer(3, "Marble Run, Inc.", 3, 1, 2, 4);
            addCustomer(4, "Harbour Kiosk", 4, 2, null, 5);
            addCustomer(5, "Clock Museum", 5, 3, null, 4);
            addCustomer(6, "Pier Gifts", 6, 2, null, 2);
            addItem(1, "Tin robot", 1, EACH, "12.50", "0x89504E47");
            addItem(2, "Box kite, 90 cm", 2, EACH, "18.90", null);
            addItem(3, "Glass marbles", null, BAG, "2.70", null);
            addItem(4, "Chocolate compass", null, BAG, "4.35", null);
        });
    }

    private void lastYear() {
        commit("2025-02-03T10:15", () -> order(101, 6, 1, 3));
        commit("2025-02-17T14:40", () -> order(102, 2, 2));
        commit("2025-04-07T11:05", () -> edit(source.customers, 2, "DeliveryPostalCode", "90310"));
        old.misdate(2, "2025-04-06 23:59:59.0000000"); // an inclusive end
        commit("2025-05-12T09:30", () -> edit(source.customers, 3, "CreditLimit", new BigDecimal("4000.00")));
        old.misdate(3, WwiSource.END_OF_TIME); // two current rows
        commit("2025-06-02T13:20", () -> edit(source.items, 1, "UnitPrice", new BigDecimal("13.25")));
        commit("2025-07-21T15:45", () -> edit(source.customers, 5, "CustomerName", "Museum of Clocks"));
        old.misdate(5, "1900-01-01 00:00:00.0000000"); // an end before its start
        commit("2025-08-11T10:00", () -> order(103, 2, 1, 4));
        commit("2025-08-12T08:30", () -> pick(103));
        commit("2025-09-15T16:10", () -> edit(source.groups, 1, "BuyingGroupName", "Kite Group"));
        // The package misses these two. Orders 101 and 102 are left in its fact table alone.
        commit("2025-11-03T12:00", () -> edit(source.people, 5, "FullName", "Zoë Lindqvist"));
        commit("2026-01-05T07:00", () -> {
            purge(101);
            purge(102);
            server.delete(source.customers, 6);
        });
        commit("2026-02-23T09:45", () -> order(104, 3, 2, 3));
        commit("2026-02-27T11:30", () -> order(105, 5, 4));
    }

    private void firstDay() {
        commit("2026-03-02T09:10", () -> order(106, 1, 1, 2));
        commit("2026-03-02T10:25", () -> edit(source.customers, 1, "DeliveryPostalCode", "90455"));
        commit("2026-03-02T11:40", () -> pick(104));
        commit("2026-03-02T14:05", () -> edit(source.items, 2, "UnitPrice", new BigDecimal("19.90")));
        save(Export.snapshots(server));
        runPackage("2026-03-02T20:00");
        commit("2026-03-02T21:15", () -> order(107, 2, 2));
        closeDay();
    }

    private void secondDay() {
        commit("2026-03-03T08:50", () -> {
            addPerson("Noor Haddad");
            addCustomer(7, "Lantern Toys", 7, 1, 2, 6);
            order(108, 7, 3, 4);
        });
        commit("2026-03-03T09:35", () -> edit(source.categories, 3, "CustomerCategoryName", "Museum Shop"));
        // Only the order is edited, and not its line, so the package alone moves the line to the new version.
        commit("2026-03-03T10:20", () -> editOrder(source.orders, 105, "BackorderOrderID", 108));
        commit("2026-03-03T13:00", () -> edit(source.items, 1, "InternalComments", "Spring is stiff"));
        commit("2026-03-03T15:30", () -> pick(106));
        runPackage("2026-03-03T20:00");
        files.put("old/customer.csv", old.customersAsCsv());
        commit("2026-03-03T20:20", () -> edit(source.customers, 1, "CustomerName", "Kite Stores Ltd"));
        commit("2026-03-03T20:35", () -> edit(source.colors, 1, "ColorName", "Scarlet"));
        commit("2026-03-03T20:50", () -> edit(source.customers, 4, "CreditLimit", new BigDecimal("900.00")));
        commit("2026-03-03T21:05", () -> order(109, 2, 1, 3));
        commit("2026-03-03T21:30", () -> purge(103));
        closeDay();
    }

    private void addNames(Table table, String... names) {
        for (String name : names) {
            add(table, table.rows().size() + 1, name);
        }
    }

    private void addPerson(String name) {
        int id = source.people.rows().size() + 1;
        String first = name.split(" ")[0];
        String email = "person" + id + "@example.com";
        int staff = id == CLERK ? 1 : 0;
        List<Object> logon = Export.row(1, email, 0, "0x5EC2E7%02X".formatted(id), 0, staff, staff, null);
        List<Object> contact = Export.row(phone(id), null, email, null);
        String languages = "[\"Dutch\"]";
        add(
                source.people,
                id,
                name,
                first,
                first + " " + name,
                logon,
                contact,
                "{\"OtherLanguages\": " + languages + "}",
                languages);
    }

    private void addCustomer(int id, String name, int billTo, int category, Integer group, int contact) {
        String code = "9020" + id;
        List<Object> terms =
                Export.row(new BigDecimal("2500.00"), now.toLocalDate().toString(), new BigDecimal("0.000"), 0, 0, 7);
        List<Object> reach = Export.row(phone(20 + id), phone(40 + id), null, null, "https://example.com/" + id);
        List<Object> addresses =
                Export.row(id + " Quay Road", null, code, point(40 + id, -75), "PO Box " + id, null, code);
        add(
                source.customers,
                id,
                name,
                billTo,
                category,
                group,
                contact,
                null,
                3,
                100 + id,
                100 + id,
                terms,
                reach,
                addresses);
    }

    private void addItem(int id, String name, Integer color, int unit, String price, String photo) {
        boolean food = name.contains("Chocolate");
        List<Object> make =
                Export.row(food ? "Northcocoa" : null, food ? "250g" : null, 7 * id, 12, food ? 1 : 0, null);
        BigDecimal amount = new BigDecimal(price);
        List<Object> prices = Export.row(
                new BigDecimal(food ? "10.000" : "15.000"), amount, amount.add(amount), new BigDecimal("0.250"));
        String tags = "[\"Gift\"]";
        List<Object> texts =
                Export.row("A classic", null, photo, "{\"Tags\": " + tags + "}", tags, name + " A classic");
        add(source.items, id, name, 1, color, unit, CARTON, make, prices, texts);
    }

    private void order(int id, int customer, int... items) {
        Object contact = source.customers.value(customer, "PrimaryContactPersonID");
        List<Object> dates = Export.row(
                now.toLocalDate().toString(), now.toLocalDate().plusDays(1).toString());
        List<Object> unpicked = Export.row(null, CLERK, stamp);
        server.insert(
                source.orders,
                Export.row(
                                id,
                                customer,
                                CLERK,
                                null,
                                contact,
                                null,
                                dates,
                                "PO" + id,
                                1,
                                null,
                                "Side door",
                                null,
                                unpicked)
                        .toArray());
        for (int item : items) {
            int line = ++lastLine;
            List<Object> goods = Export.row(
                    item, source.items.value(item, "StockItemName"), source.items.value(item, "UnitPackageID"));
            List<Object> prices =
                    Export.row(source.items.value(item, "UnitPrice"), source.items.value(item, "TaxRate"));
            server.insert(
                    source.lines,
                    Export.row(line, id, goods, 1 + line * 5 % 12, prices, 0, unpicked)
                            .toArray());
        }
    }

    private void pick(int order) {
        editOrder(source.orders, order, "PickedByPersonID", CLERK, "PickingCompletedWhen", stamp);
        for (int line : source.linesOf(order)) {
            editOrder(
                    source.lines,
                    line,
                    "PickedQuantity",
                    source.lines.value(line, "Quantity"),
                    "PickingCompletedWhen",
                    stamp);
        }
    }

    private void purge(int order) {
        source.linesOf(order).forEach(line -> server.delete(source.lines, line));
        server.delete(source.orders, order);
    }

    private void add(Table temporal, Object... values) {
        server.insert(
                temporal,
                Export.row(Export.row(values), CLERK, stamp, WwiSource.END_OF_TIME)
                        .toArray());
    }

    private void edit(Table temporal, int id, String column, Object value) {
        server.update(temporal, id, column, value, "ValidFrom", stamp);
    }

    private void editOrder(Table table, int id, Object... columnsAndValues) {
        server.update(
                table,
                id,
                Export.row(Arrays.asList(columnsAndValues), "LastEditedWhen", stamp)
                        .toArray());
    }

    /** Rows are stamped as their transaction begins, a little before it commits. */
    private void commit(String time, Runnable statements) {
        now = LocalDateTime.parse(time);
        stamp = WwiSource.text(now.minusNanos(19_876_300));
        server.transaction(now, statements);
        old.follow(stamp);
        truth.put(now, new Truth(source.customerRows(), source.itemRows()));
        source.lineRows().forEach((id, values) -> {
            int customer = (Integer) source.orders.value(source.lines.value(id, "OrderID"), "CustomerID");
            boolean edited = stamp.equals(source.lines.value(id, "LastEditedWhen"));
            int item = (Integer) source.lines.value(id, "StockItemID");
            lines.put(
                    id,
                    new Line(
                            values, customer, item, edited ? now : lines.get(id).edited()));
        });
    }

    private void runPackage(String time) {
        lastRun = LocalDateTime.parse(time);
        server.heartbeat(lastRun);
        oldCustomers = new ArrayList<>(old.customers);
        files.put(
                "old/" + lastRun.toLocalDate() + ".sql",
                old.run(server.lastCommit().lsn(), lastRun));
    }

    private void closeDay() {
        server.heartbeat(now.toLocalDate().atTime(22, 0));
        save(Export.changesAndCatalog(server));
    }

    private void save(Map<String, String> export) {
        export.forEach((name, text) -> files.put("extracts/" + now.toLocalDate() + "/" + name, text));
    }

    private static String phone(int number) {
        return String.format(Locale.ROOT, "(215) 555-01%02d", number);
    }

    /** In SQL Server's own bytes: the reference system 4326, version 1, the flags of a valid point, and its place. */
    private static String point(double latitude, double longitude) {
        ByteBuffer bytes = ByteBuffer.allocate(22).order(LITTLE_ENDIAN);
        bytes.putInt(4326).put((byte) 1).put((byte) 0x0C).putDouble(latitude).putDouble(longitude);
        return "0x" + HexFormat.of().withUpperCase().formatHex(bytes.array());
    }
}
