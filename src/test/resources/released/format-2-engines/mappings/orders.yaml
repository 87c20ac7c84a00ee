source: dbo.orders
fact: fact_order
deletes: keep
join:
  buyer: { table: dbo.customer, on: buyer.id = customer_id }
columns:
  quantity:
  note:
  card:
  buyer_name: { from: buyer.name }
  amount: { sql: quantity * 2.50, type: 'decimal(9,2)' }
lookups:
  buyer_key: { dimension: dim_buyer, key: [customer_id], missing: infer, match: exact }
  customer_key: { dimension: dim_customer, key: [customer_id], at: current }
  town_key: { dimension: Town, key: [town], missing: infer }
