package dev.hindsight.benchmark;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;

/**
 * The hand-written star of {@link StarWorkload}, from the archive's tables in DuckDB. It relies on that workload, in which no record
 * changes twice in a transaction, every join finds its match, no two places share a name, and a sale keeps its customer.
 */
public final class StarScript {
    /** Each city with its region, cut wherever either is renamed. */
    private static final String PLACES =
            """
            create temporary table places as
            with cities as (
                select id, region_id, name, _lsn as opened, _commit_time as valid_from,
                    lead(_lsn, 1, '\\xFF') over w as closed, lead(_commit_time, 1, '9999-12-31') over w as valid_to
                from archive_dbo_city where _operation <> 3 window w as (partition by id order by _row)),
            regions as (
                select id, name, _lsn as opened, _commit_time as valid_from,
                    lead(_lsn, 1, '\\xFF') over w as closed, lead(_commit_time, 1, '9999-12-31') over w as valid_to
                from archive_dbo_region where _operation <> 3 window w as (partition by id order by _row))
            select c.id, c.name as city, r.name as region, greatest(c.opened, r.opened) as opened,
                least(c.closed, r.closed) as closed, greatest(c.valid_from, r.valid_from) as valid_from,
                least(c.valid_to, r.valid_to) as valid_to
            from cities c join regions r on r.id = c.region_id and r.opened < c.closed and c.opened < r.closed""";

    /** The mask tells which rows open a version: 14 is the sum of the bits of the city, the segment and the credit limit. */
    private static final String CUSTOMERS =
            """
            create table dim_customer as
            with edges as (
                select id, city_id, segment, credit_limit, _operation, _lsn as opened, _commit_time as valid_from,
                    lead(_lsn, 1, '\\xFF') over w as closed, lead(_commit_time, 1, '9999-12-31') over w as valid_to
                from archive_dbo_customer where _operation <> 3 and cast(cast(_mask as bit) as utinyint) & 14 <> 0
                window w as (partition by id order by _row)),
            latest as (
                select id, name, email from archive_dbo_customer
                where _row in (select max(_row) from archive_dbo_customer group by id)),
            versions as (
                select e.id, segment, credit_limit, city, region, greatest(e.opened, p.opened) as opened_lsn,
                    nullif(least(e.closed, p.closed), '\\xFF') as closed_lsn,
                    greatest(e.valid_from, p.valid_from) as valid_from, least(e.valid_to, p.valid_to) as valid_to
                from edges e join places p on p.id = e.city_id and p.opened < e.closed and e.opened < p.closed
                where _operation <> 1)
            select row_number() over () as surrogate_key, *
            from (
                select *, closed_lsn is null as is_current,
                    row_number() over (partition by id order by opened_lsn) as version_number
                from versions) v
            join latest using (id)""";

    /** DuckDB's as-of join gives a NULL time the last version. */
    private static final String SALES =
            """
            create table fact_sale as
            with lives as (
                select max(_row) as last_row, min(_lsn) as inserted_lsn, min(_commit_time) as inserted_at
                from archive_dbo_sale where _operation <> 3 group by id),
            sales as (
                select id, customer_id, quantity, cast(quantity * price as decimal(18,2)) as amount, delivered_at,
                    inserted_lsn, inserted_at, _commit_time as changed_at
                from archive_dbo_sale join lives on _row = last_row where _operation <> 1)
            select s.id, quantity, amount, coalesce(c.surrogate_key, -1) as customer_key,
                if(delivered_at is null, -1, d.surrogate_key) as ship_to_key, inserted_at, changed_at
            from sales s
            asof left join dim_customer c on c.id = s.customer_id and c.opened_lsn <= s.inserted_lsn
            asof left join dim_customer d on d.id = s.customer_id and d.valid_from <= s.delivered_at""";

    private StarScript() {}

    /** Takes the warehouse's URL. */
    public static void main(String[] arguments) throws SQLException {
        Properties settings = new Properties();
        settings.setProperty("preserve_insertion_order", "false");
        try (Connection connection = DriverManager.getConnection(arguments[0], settings);
                Statement sql = connection.createStatement()) {
            sql.execute(PLACES);
            sql.execute(CUSTOMERS);
            sql.execute(SALES);
        }
    }
}
