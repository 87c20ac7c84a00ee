source: dbo.customer
key: [id]
dimension: dim_customer
unknown_member: true # a row with surrogate key -1, for facts that match no customer
columns:
  name: 1-current # a correction overwrites the current version only
  city: 2 # a change opens a new version
  credit_limit: 2
  email: 1 # every version shows the latest value
  previous_city: { from: city, scd: 3 } # the value before the latest change
