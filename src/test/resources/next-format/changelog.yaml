# A format 2 that only the tests know. They put it after the real format 1.
databaseChangeLog:
  - changeSet:
      id: format-2
      author: hindsight
      preConditions:
        - onFail: MARK_RAN
        - sqlCheck:
            expectedResult: 1
            sql: select case when ${stored_format} < 2 then 1 else 0 end
      changes:
        - sqlFile:
            path: format-2.sql
            relativeToChangelogFile: true
        - sql:
            sql: alter table hindsight_test_notes add primary key (table_id, note_number)
            dbms: "!duckdb"
        - sql:
            sql: alter table hindsight_test_labels add primary key (name)
            dbms: "!duckdb,!mssql"
        - sql: insert into hindsight_format (version) values (2)
