name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  sql-server:
    name: SQL Server ${{ matrix.version }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        version: ["2019", "2022"]
    services:
      sqlserver:
        image: mcr.microsoft.com/mssql/server:${{ matrix.version }}-latest
        env:
          ACCEPT_EULA: "Y"
          MSSQL_AGENT_ENABLED: "true"
          # Not a secret: the server lives for one job, on the runner's loopback.
          MSSQL_SA_PASSWORD: Run-${{ github.run_id }}
        ports:
          - 127.0.0.1:1433:1433
        options: >-
          --health-cmd "/opt/mssql-tools18/bin/sqlcmd -C -b -U sa -P Run-${{ github.run_id }}
          -Q \"IF NOT EXISTS (SELECT 1 FROM sys.dm_exec_sessions WHERE program_name = 'SQLAgent - Generic Refresher')
          RAISERROR('The Agent is starting', 16, 1)\""
          --health-interval 5s --health-retries 40
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "17"
          cache: maven
      - run: mvn --batch-mode --no-transfer-progress verify
        env:
          HINDSIGHT_TEST_SQLSERVER_URL: jdbc:sqlserver://127.0.0.1:1433;user=sa;password=Run-${{ github.run_id }};trustServerCertificate=true
