source: dbo.customer
dimension: dim_customer_region
join:
  place: { table: dbo.city, on: place.name = city } # archived too, with no mapping of its own
columns:
  name: 1
  city: 2
  region: { from: place.region, scd: 2 }
  band: { sql: "CASE WHEN credit_limit >= 8000 THEN 'high' ELSE 'low' END", type: varchar(4), scd: 2 }
