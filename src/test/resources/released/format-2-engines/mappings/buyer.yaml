source: dbo.customer
key: [id]
dimension: dim_buyer
first_key: 1000
join:
  home: { table: dbo.town, on: home.name = city, prefer: region }
where: id <> 5
other_columns: 1
columns:
  city: 2
  region: { from: home.region, scd: 2 }
  mailbox: { sql: 'LEFT(email, 3)', type: varchar(3), scd: 2 }
  fax: skip
  tier: skip
