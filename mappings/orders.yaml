# With no dimension, a table is only archived: history, as-of and diff still answer for it.
source: dbo.orders
