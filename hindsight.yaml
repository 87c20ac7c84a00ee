# The bundled example: three days of a generated shop, read from files into a DuckDB file.
# For your own database, run `hindsight init` in a folder of its own.
source:
  extracts: example/extracts
  time_zone: Europe/Berlin # of the server's clock, in which CDC records commit times
warehouse:
  url: jdbc:duckdb:warehouse.duckdb
mappings: mappings
