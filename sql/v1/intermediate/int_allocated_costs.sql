/*
description = """
What share of a client's total does each logged call without a price take? The cost that a snapshot adds is divided by
weight among the calls since the previous snapshot that added any, so a later snapshot leaves closed weeks unchanged."""
grain = "one row per call (event_id) that has no price and that a total with a cost covers"
key = ["event_id"]
materialized = true
*/
-- A batch is the calls of a series whose cumulative_weight is above start_weight and at most end_weight.
with batches as (
    select
        session_key, model_key, scope, end_weight,
        greatest(min(start_weight), lag(end_weight) over (partition by session_key, model_key, scope order by end_weight)) as start_weight,
        sum(allocated_usd) as allocated_usd
    from {{ref "int_client_total_increases"}}
    where allocated_usd > 0
    group by session_key, model_key, scope, end_weight
),

entries as (
    select *, cast(null as string) as event_id, null as weight from batches
    union all
    select session_key, model_key, scope, cumulative_weight, null, null, event_id, weight
    from {{ref "int_client_total_timelines"}}
    where sign = 0
),

matched as (
    select
        event_id, weight, end_weight,
        min(start_weight) over later as batch_start_weight,
        min_by(allocated_usd / (end_weight - start_weight), case when event_id is null then end_weight end) over later as usd_per_weight
    from entries
    window later as (partition by session_key, model_key, scope order by end_weight desc, event_id nulls first rows unbounded preceding)
)

select event_id, sum(weight * usd_per_weight) as allocated_usd
from matched
where event_id is not null and end_weight > batch_start_weight
group by event_id
