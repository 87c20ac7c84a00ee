source: Sales.Customers
key: { WWI Customer ID: CustomerID }
dimension: Dimension.Customer
names: exact
rename: { surrogate_key: Customer Key, valid_from: Valid From, valid_to: Valid To }
unknown_member: { key: 0, values: { Customer: Unknown } }
join:
  payer: { table: Sales.Customers, on: payer.CustomerID = BillToCustomerID }
  category: { table: Sales.CustomerCategories, on: category.CustomerCategoryID = CustomerCategoryID }
  buyers: { table: Sales.BuyingGroups, on: buyers.BuyingGroupID = BuyingGroupID }
  contact: { table: Application.People, on: contact.PersonID = PrimaryContactPersonID }
columns:
  Customer: { from: CustomerName, scd: 2 }
  Bill To Customer: { from: payer.CustomerName, scd: 2 }
  Category: { from: category.CustomerCategoryName, scd: 2 }
  Buying Group: { sql: "COALESCE(buyers.BuyingGroupName, 'N/A')", type: nvarchar(50), scd: 2 }
  Primary Contact: { from: contact.FullName, scd: 2 }
  Postal Code: { from: DeliveryPostalCode, scd: 2 }
