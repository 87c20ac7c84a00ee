# Two days of generated changes to WideWorldImporters' tables, read from files into a DuckDB file.
source:
  extracts: extracts
  time_zone: UTC
warehouse:
  url: jdbc:duckdb:warehouse.duckdb
mappings: mappings
