source: dbo.product
key: [id]
dimension: dim_product
unknown_member: true # a row with surrogate key -1, for facts that match no product
# stock changes with every order, so it is left out here. The archive keeps it all the same.
columns:
  name: 1
  category: 2
  price: 2
  current_price: { from: price, scd: 1 }
  first_price: { from: price, scd: 0 } # the first known value
