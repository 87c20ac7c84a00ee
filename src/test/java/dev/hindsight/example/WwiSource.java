package dev.hindsight.example;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;

/**
 * Nine tables with the names and types of Microsoft's WideWorldImporters sample, and the rows that its warehouse would show
 * for them just now. Those are worked out here, in plain Java, for the old warehouse and as the tests' expectations.
 */
final class WwiSource {
    static final String END_OF_TIME = "9999-12-31 23:59:59.9999999";

    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSSS", Locale.ROOT);
    private static final String PERIOD = "LastEditedBy int; ValidFrom datetime2(7); ValidTo datetime2(7)";
    private static final String EDITED =
            "PickingCompletedWhen datetime2(7); LastEditedBy int; LastEditedWhen datetime2(7)";

    final Table people = Table.of(
            "Application",
            "People",
            1301579675,
            """
            PersonID int; FullName nvarchar(50); PreferredName nvarchar(50); SearchName nvarchar(101) computed;
            IsPermittedToLogon bit; LogonName nvarchar(50); IsExternalLogonProvider bit; HashedPassword varbinary(max);
            IsSystemUser bit; IsEmployee bit; IsSalesperson bit; UserPreferences nvarchar(max); PhoneNumber nvarchar(20);
            FaxNumber nvarchar(20); EmailAddress nvarchar(256); Photo varbinary(max); CustomFields nvarchar(max);
            OtherLanguages nvarchar(max) computed;
            """
                    + PERIOD);
    final Table groups =
            Table.of("Sales", "BuyingGroups", 1333579789, "BuyingGroupID int; BuyingGroupName nvarchar(50);" + PERIOD);
    final Table categories = Table.of(
            "Sales",
            "CustomerCategories",
            1365579903,
            "CustomerCategoryID int; CustomerCategoryName nvarchar(50);" + PERIOD);
    final Table customers = Table.of(
            "Sales",
            "Customers",
            1397580017,
            """
            CustomerID int; CustomerName nvarchar(100); BillToCustomerID int; CustomerCategoryID int; BuyingGroupID int;
            PrimaryContactPersonID int; AlternateContactPersonID int; DeliveryMethodID int; DeliveryCityID int;
            PostalCityID int; CreditLimit decimal(18, 2); AccountOpenedDate date; StandardDiscountPercentage decimal(18, 3);
            IsStatementSent bit; IsOnCreditHold bit; PaymentDays int; PhoneNumber nvarchar(20); FaxNumber nvarchar(20);
            DeliveryRun nvarchar(5); RunPosition nvarchar(5); WebsiteURL nvarchar(256); DeliveryAddressLine1 nvarchar(60);
            DeliveryAddressLine2 nvarchar(60); DeliveryPostalCode nvarchar(10); DeliveryLocation geography;
            PostalAddressLine1 nvarchar(60); PostalAddressLine2 nvarchar(60); PostalPostalCode nvarchar(10);
            """
                    + PERIOD);
    final Table colors = Table.of("Warehouse", "Colors", 1429580131, "ColorID int; ColorName nvarchar(20);" + PERIOD);
    final Table packages = Table.of(
            "Warehouse", "PackageTypes", 1461580245, "PackageTypeID int; PackageTypeName nvarchar(50);" + PERIOD);
    final Table items = Table.of(
            "Warehouse",
            "StockItems",
            1493580359,
            """
            StockItemID int; StockItemName nvarchar(100); SupplierID int; ColorID int; UnitPackageID int; OuterPackageID int;
            Brand nvarchar(50); Size nvarchar(20); LeadTimeDays int; QuantityPerOuter int; IsChillerStock bit;
            Barcode nvarchar(50); TaxRate decimal(18, 3); UnitPrice decimal(18, 2); RecommendedRetailPrice decimal(18, 2);
            TypicalWeightPerUnit decimal(18, 3); MarketingComments nvarchar(max); InternalComments nvarchar(max);
            Photo varbinary(max); CustomFields nvarchar(max); Tags nvarchar(max) computed; SearchDetails nvarchar(max) computed;
            """
                    + PERIOD);
    final Table orders = Table.of(
            "Sales",
            "Orders",
            1525580473,
            """
            OrderID int; CustomerID int; SalespersonPersonID int; PickedByPersonID int; ContactPersonID int;
            BackorderOrderID int; OrderDate date; ExpectedDeliveryDate date; CustomerPurchaseOrderNumber nvarchar(20);
            IsUndersupplyBackordered bit; Comments nvarchar(max); DeliveryInstructions nvarchar(max);
            InternalComments nvarchar(max);
            """
                    + EDITED);
    final Table lines = Table.of(
            "Sales",
            "OrderLines",
            1557580587,
            """
            OrderLineID int; OrderID int; StockItemID int; Description nvarchar(100); PackageTypeID int; Quantity int;
            UnitPrice decimal(18, 2); TaxRate decimal(18, 3); PickedQuantity int;
            """
                    + EDITED);
    final Server server = new Server(people, groups, categories, customers, colors, packages, items, orders, lines);

    /** As a {@code datetime2(7)} is printed. */
    static String text(LocalDateTime time) {
        return TIME.format(time);
    }

    /** By customer, the columns from {@code Customer} to {@code Postal Code}. */
    SortedMap<Integer, List<Object>> customerRows() {
        return each(
                customers,
                id -> Export.row(
                        customers.value(id, "CustomerName"),
                        customers.value(customers.value(id, "BillToCustomerID"), "CustomerName"),
                        categories.value(customers.value(id, "CustomerCategoryID"), "CustomerCategoryName"),
                        orNotApplicable(groups.value(customers.value(id, "BuyingGroupID"), "BuyingGroupName")),
                        people.value(customers.value(id, "PrimaryContactPersonID"), "FullName"),
                        customers.value(id, "DeliveryPostalCode")));
    }

    /** By item, the columns from {@code Stock Item} to {@code Photo}. */
    SortedMap<Integer, List<Object>> itemRows() {
        return each(
                items,
                id -> Export.row(
                        items.value(id, "StockItemName"),
                        orNotApplicable(colors.value(items.value(id, "ColorID"), "ColorName")),
                        packages.value(items.value(id, "UnitPackageID"), "PackageTypeName"),
                        packages.value(items.value(id, "OuterPackageID"), "PackageTypeName"),
                        orNotApplicable(items.value(id, "Brand")),
                        orNotApplicable(items.value(id, "Size")),
                        items.value(id, "LeadTimeDays"),
                        items.value(id, "QuantityPerOuter"),
                        items.value(id, "IsChillerStock").equals(1),
                        orNotApplicable(items.value(id, "Barcode")),
                        items.value(id, "TaxRate"),
                        items.value(id, "UnitPrice"),
                        items.value(id, "RecommendedRetailPrice"),
                        items.value(id, "TypicalWeightPerUnit"),
                        items.value(id, "Photo")));
    }

    /** By order line, the columns from {@code Order Date Key} to {@code Total Including Tax}. */
    SortedMap<Integer, List<Object>> lineRows() {
        return each(lines, id -> {
            Object order = lines.value(id, "OrderID");
            String picked = (String) lines.value(id, "PickingCompletedWhen");
            BigDecimal price = (BigDecimal) lines.value(id, "UnitPrice");
            BigDecimal rate = (BigDecimal) lines.value(id, "TaxRate");
            BigDecimal net = price.multiply(BigDecimal.valueOf((Integer) lines.value(id, "Quantity")));
            BigDecimal tax = net.multiply(rate).movePointLeft(2).setScale(2, RoundingMode.HALF_UP);
            return Export.row(
                    orders.value(order, "OrderDate"),
                    picked == null ? null : picked.split(" ")[0],
                    order,
                    orders.value(order, "BackorderOrderID"),
                    lines.value(id, "Description"),
                    packages.value(lines.value(id, "PackageTypeID"), "PackageTypeName"),
                    lines.value(id, "Quantity"),
                    price,
                    rate,
                    net,
                    tax,
                    net.add(tax));
        });
    }

    List<Integer> linesOf(int order) {
        return lines.rows().keySet().stream()
                .filter(line -> lines.value(line, "OrderID").equals(order))
                .toList();
    }

    private static SortedMap<Integer, List<Object>> each(Table table, IntFunction<List<Object>> row) {
        SortedMap<Integer, List<Object>> rows = new TreeMap<>();
        table.rows().keySet().forEach(id -> rows.put(id, row.apply(id)));
        return rows;
    }

    private static Object orNotApplicable(Object value) {
        return Objects.requireNonNullElse(value, "N/A");
    }
}
