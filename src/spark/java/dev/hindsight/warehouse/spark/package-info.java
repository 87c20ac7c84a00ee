/**
 * Iceberg tables, queried by Spark. Bookkeeping and appends use Iceberg's own API, so Spark starts only for a query.
 * {@link dev.hindsight.warehouse.spark.Journal} explains how a transaction spans tables.
 */
@NullMarked
package dev.hindsight.warehouse.spark;

import org.jspecify.annotations.NullMarked;
