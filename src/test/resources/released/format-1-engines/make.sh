#!/bin/sh
# Writes one engine's fixture beside this script, with a release's launcher. README.md has the commands.
#
#   make.sh LAUNCHER duckdb|postgresql|spark
set -eu
launcher=$1
engine=$2
here=$(cd "$(dirname "$0")" && pwd)
out=$here/$engine
# Fails if the fixture exists: a released one is never written again.
mkdir "$out"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir extracts
cp -R "$here/mappings" .

case $engine in
  duckdb) url=jdbc:duckdb:warehouse.duckdb ;;
  postgresql) url="jdbc:postgresql://$PGHOST:$PGPORT/$PGDATABASE?user=$PGUSER" ;;
  spark)
    # Iceberg stores whole paths. These start with viewfs://released/lake, which a test can mount anywhere.
    url="spark:viewfs://released/lake;spark.hadoop.fs.viewfs.mounttable.released.link./lake=file:$work/lake"
    mkdir lake
    export HINDSIGHT_SPARK=1
    ;;
esac
printf 'source:\n  extracts: extracts\n  time_zone: Europe/Berlin\nwarehouse:\n  url: %s\n' "$url" >hindsight.yaml

load() {
  cp -R "$here/exports/$1" extracts
  shift
  "$launcher" load --format jsonl "$@" >summary.json
}

last_head() {
  grep -Eo '[0-9a-f]{64}' summary.json
}

answer() {
  for question; do
    echo "\$ $question"
    # shellcheck disable=SC2086 # a question is a list of words
    "$launcher" $question --format jsonl
  done
}

load 1-snapshot
load 2-ddl
load 3-gap --repair
load 4-restore --repair
last_head >"$out/head-before-erasure.txt"
"$launcher" erase dbo.customer 1 --columns email --reason 'request 17' --yes
"$launcher" erase dbo.customer 1 --columns name --reason 'request 18, "Tromsø"' --yes
load 5-after-erasure
last_head >"$out/head.txt"
"$launcher" verify --head "$(cat "$out/head-before-erasure.txt")"

answer 'status' 'status --runs 10' 'ddl' 'export dim_customer' 'export dim_sample' \
  'history dbo.customer 1' 'transaction 0x0000002A000001180020' \
  'as-of dbo.customer 2026-03-09T20:00' 'diff dbo.customer 2026-03-02T20:00 2026-03-11T20:00' \
  'changes dbo.sample --mode all-with-old' >"$out/answers.txt"

case $engine in
  duckdb) gzip -9n <warehouse.duckdb >"$out/warehouse.duckdb.gz" ;;
  # Without psql's own commands, so that JDBC can run it.
  postgresql) pg_dump --inserts --no-owner | grep -Ev '^\\(un)?restrict ' | gzip -9n >"$out/warehouse.sql.gz" ;;
  spark) tar --sort=name --owner=0 --group=0 --numeric-owner -cf - lake | xz >"$out/lake.tar.xz" ;;
esac

load 6-next
answer 'export dim_customer' 'export dim_sample' 'history dbo.customer 1' >"$out/answers-after-load.txt"
