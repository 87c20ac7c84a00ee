source: Warehouse.StockItems
key: { WWI Stock Item ID: StockItemID }
dimension: Dimension.Stock Item
names: exact
rename: { surrogate_key: Stock Item Key, valid_from: Valid From, valid_to: Valid To }
unknown_member: { key: 0, values: { Stock Item: Unknown } }
join:
  color: { table: Warehouse.Colors, on: color.ColorID = ColorID }
  selling: { table: Warehouse.PackageTypes, on: selling.PackageTypeID = UnitPackageID }
  buying: { table: Warehouse.PackageTypes, on: buying.PackageTypeID = OuterPackageID }
columns:
  Stock Item: { from: StockItemName, scd: 2 }
  Color: { sql: "COALESCE(color.ColorName, 'N/A')", type: nvarchar(20), scd: 2 }
  Selling Package: { from: selling.PackageTypeName, scd: 2 }
  Buying Package: { from: buying.PackageTypeName, scd: 2 }
  Brand: { sql: "COALESCE(Brand, 'N/A')", type: nvarchar(50), scd: 2 }
  Size: { sql: "COALESCE(Size, 'N/A')", type: nvarchar(20), scd: 2 }
  Lead Time Days: { from: LeadTimeDays, scd: 2 }
  Quantity Per Outer: { from: QuantityPerOuter, scd: 2 }
  Is Chiller Stock: { from: IsChillerStock, scd: 2 }
  Barcode: { sql: "COALESCE(Barcode, 'N/A')", type: nvarchar(50), scd: 2 }
  Tax Rate: { from: TaxRate, scd: 2 }
  Unit Price: { from: UnitPrice, scd: 2 }
  Recommended Retail Price: { from: RecommendedRetailPrice, scd: 2 }
  Typical Weight Per Unit: { from: TypicalWeightPerUnit, scd: 2 }
  Photo: 2
