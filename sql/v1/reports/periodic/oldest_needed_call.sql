-- The start of the period, or of the oldest session whose running totals may cover a call in it.
select least(min(counted_since), {{scope.Since}}) as at
from (
    select least(coalesce(started_at, timestamp_micros(0)), counted_from) as counted_since, coalesce(counted_until, occurred_at) as counted_until
    from {{ref "lake_client_totals"}}
)
where {{may_cover_period "counted_since" "counted_until"}}
