source: dbo.orders
fact: fact_order
deletes: remove # a deleted order was cancelled
initial_at: ordered_at # dates the orders that are older than the archive
lookups: # the versions in force when the order was placed
  customer_key: { dimension: dim_customer, key: [customer_id] }
  product_key: { dimension: dim_product, key: [product_id] }
