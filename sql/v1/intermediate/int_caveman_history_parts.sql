/*
description = """
What does caveman's history record of the sessions that have no transcript in the lake? shortened_tokens is the output in
modes that have a ratio. Older snapshots have only the saving that they derived from it at 65%, and count transcript lines,
which overstates them."""
grain = "one row per (session_key, mode), and one more for the session's own mode, which carries its turns"
*/
with history_only as (
    select
        *,
        coalesce(turns is not null and {{has_caveman_ratio}}, false) as has_net
    from {{ref "caveman_history"}} as h
    anti join (select distinct session_id from {{ref "lake_usage_events"}} where source = 'claude') as e on e.session_id = h.session_id
),

by_mode as (
    select
        *,
        unnest(list_append(
            map_entries(cast(cast(output_by_mode as json) as map(varchar, bigint))), { 'key': null, 'value': unattributed_tokens }
        )) as part
    from history_only
    where output_by_mode is not null
)

select
    session_key, session_id, occurred_at, model, has_net, mode, turns, cache_read_tokens,
    case when output_by_mode is null then output_tokens end as output_tokens,
    case
        when output_by_mode is null and (reported_saved_tokens > 0 or {{has_caveman_ratio}}) then reported_saved_tokens * 0.35 / 0.65
    end as shortened_tokens
from history_only
union all by name
select
    *,
    case when {{has_caveman_ratio}} then output_tokens end as shortened_tokens
from (
    select session_key, session_id, occurred_at, model, has_net, part.key as mode, part.value as output_tokens
    from by_mode
    where part.value > 0
)
