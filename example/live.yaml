# The loader's hindsight.yaml in docker-compose.yml, which mounts it beside mappings/.
source:
  # The container's certificate is self-signed. Leave trustServerCertificate out for a real server.
  url: jdbc:sqlserver://sqlserver;databaseName=Shop;trustServerCertificate=true
  user: hindsight
  password: ${SHOP_PASSWORD}
  time_zone: UTC
warehouse:
  url: jdbc:postgresql://postgres/warehouse
  user: hindsight
  password: ${WAREHOUSE_PASSWORD}
mappings: mappings
