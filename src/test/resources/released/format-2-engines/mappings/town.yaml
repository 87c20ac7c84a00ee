source: dbo.town
key: { Town: name }
match: loose
dimension: Town
names: exact
unknown_member: { key: 0, values: { Region: Unknown } }
columns:
  Region: { from: region, scd: 2 }
