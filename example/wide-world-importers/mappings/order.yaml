source: Sales.OrderLines
fact: Fact.Order
names: exact
deletes: keep # the source purges old orders, and the warehouse must not
join:
  o: { table: Sales.Orders, on: o.OrderID = OrderID }
  package: { table: Warehouse.PackageTypes, on: package.PackageTypeID = PackageTypeID }
columns:
  Order Date Key: { from: o.OrderDate }
  Picked Date Key: { sql: CAST(PickingCompletedWhen AS date), type: date }
  WWI Order ID: { from: OrderID }
  WWI Backorder ID: { from: o.BackorderOrderID }
  Description:
  Package: { from: package.PackageTypeName }
  Quantity:
  Unit Price: { from: UnitPrice }
  Tax Rate: { from: TaxRate }
  Total Excluding Tax: { sql: Quantity * UnitPrice, type: 'decimal(18,2)' }
  Tax Amount: { sql: 'ROUND(Quantity * UnitPrice * TaxRate / 100, 2)', type: 'decimal(18,2)' }
  Total Including Tax:
    sql: Quantity * UnitPrice + ROUND(Quantity * UnitPrice * TaxRate / 100, 2)
    type: decimal(18,2)
lookups:
  Customer Key: { dimension: Dimension.Customer, key: [o.CustomerID], at: LastEditedWhen }
  Stock Item Key: { dimension: Dimension.Stock Item, key: [StockItemID], at: LastEditedWhen }
