-- The sources whose logged calls exceed their totals, in the sessions with snapshots between .Since and .Until.
with runs as (
    select * from {{ref "int_client_total_runs"}} where last_snapshot_at >= {{.Since}} and first_snapshot_at < {{.Until}}
)

select * from ({{compare_client_totals "runs"}}) where logs_exceed_totals order by source
