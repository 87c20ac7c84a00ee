source: dbo.customer
key: [id]
dimension: dim_customer
unknown_member: true
open_end: null
rename: { surrogate_key: customer_key, valid_from: since }
columns:
  name: 1-current
  city: 2
  email: 2
  tier: 2
  visits: 1
  notes: 1
  first_city: { from: city, scd: 0 }
  previous_tier: { from: tier, scd: 3 }
