/*
description = """
Which snapshot of another session did each client total begin with? The model needs no prices, so it is computed
concurrently with them."""
grain = """
one row per client total (total_id) of the sessions that may have calls in the period (is_selected), and of the sessions
that they inherit from"""
key = ["total_id"]
materialized = true
*/
with totals as materialized (
    select * from {{ref "int_client_totals"}}
),

-- A run is the snapshots of a session that count from the same start time.
runs as (
    select
        source, session_id, started_at,
        bool_or(inherits_totals) as inherits_totals,
        max(parent_session_id) as parent_session_id,
        coalesce(min(first_call_at), min(occurred_at)) as first_call_at,
        min(log_started_at) as log_started_at,
        min(snapshot_tokens) as snapshot_tokens
    from totals
    where {{in_session "session_id"}}
    group by source, session_id, started_at
),

-- A fork has its parent's start time, even if no copied call names the parent. Sessions that were
-- launched together also share a start time, but neither log began after the other's first call.
inherited_totals as (
    select
        own.source, own.session_id, own.started_at,
        max(parent.snapshot_tokens) as snapshot_tokens,
        max_by(parent.session_id, parent.snapshot_tokens) as inherited_session_id
    from runs as own
    inner join totals as parent
        on
            parent.source = own.source
            and parent.started_at = own.started_at
            and parent.session_id <> own.session_id
            and parent.occurred_at <= own.first_call_at
            and case
                when own.inherits_totals then parent.session_id = own.parent_session_id
                else
                    coalesce(parent.first_call_at, parent.occurred_at) <= own.log_started_at
                    and parent.snapshot_tokens <= own.snapshot_tokens
            end
    group by own.source, own.session_id, own.started_at
),

selected as (
    select distinct session_id from totals where {{in_session "session_id"}} and may_cover_period
)

select
    t.*,
    i.inherited_session_id,
    i.snapshot_tokens as inherited_snapshot_tokens,
    s.session_id is not null as is_selected
from totals as t
left join inherited_totals as i on i.source = t.source and i.session_id = t.session_id and i.started_at = t.started_at
left join selected as s on s.session_id = t.session_id
where t.session_id in (select session_id from selected union all select inherited_session_id from inherited_totals)
