/*
description = """
Which session, and which interval of its calls, does each client total cover? The interval includes from_us and
until_us, which are in Unix microseconds. A client that resumes a session under a new id continues its totals, so they
are assigned to that session."""
grain = "one row per client total (total_id), without the per-turn increments of a session that also has running totals"
key = ["total_id"]
*/
with processes as (
    select *, lead(occurred_at) over (partition by source, session_id order by occurred_at, run_id) as next_started_at
    from {{ref "lake_session_runs"}}
),

totals as materialized (
    select * from {{ref "lake_client_totals"}} where {{in_source "source"}}
),

-- An auxiliary row has the snapshot_tokens of the ledger row that it was split from.
ledger_rows as (
    select source, session_id, snapshot_tokens, max(ledger_written_at) as written_at
    from totals
    where ledger_written_at is not null
    group by source, session_id, snapshot_tokens
),

sessions as (
    select source, session_id, max(ledger_written_at) as last_written_at, bool_and(coalesce(is_increment, false)) as has_only_increments
    from totals
    group by source, session_id
),

classified as (
    select
        t.*, s.last_written_at, s.has_only_increments,
        p.session_id as resumed_session_id, p.project as process_project, p.session_started_at, p.next_started_at,
        p.run_id is not null or s.last_written_at is not null as is_process_total,
        case when t.scope = 'auxiliary' then l.written_at else t.ledger_written_at end as written_at
    from totals as t
    inner join sessions as s on s.source = t.source and s.session_id is not distinct from t.session_id
    left join ledger_rows as l on l.source = t.source and l.session_id = t.session_id and l.snapshot_tokens = t.snapshot_tokens
    left join processes as p on p.source = t.source and p.logged_session_id = t.session_id
    where s.has_only_increments or not coalesce(t.is_increment, false)
)

select
    total_id, source, started_at, snapshot_tokens, scope, occurred_at, parent_session_id, inherits_totals,
    omits_side_calls, input_includes_cache, cost_is_guess, side_cost_usd, host, user, git_branch, client_version, file,
    line, log_started_at, first_call_at, model, covers_all_models, logged_by_source,
    input_tokens, cache_read_tokens, cache_write_5m_tokens, cache_write_1h_tokens, output_tokens, web_search_requests,
    cache_write_5m_tokens + cache_write_1h_tokens + cache_write_unknown_tokens as cache_write_tokens,
    -- A cost at the client's fallback price is no evidence. A ledger's cost of 0 means that it is unknown.
    case
        when cost_is_guess then null
        when ledger_cost_usd is not null then nullif(ledger_cost_usd, 0)
        else reported_cost_usd
    end as reported_cost_usd,
    session_id as logged_session_id,
    coalesce(resumed_session_id, session_id) as session_id,
    coalesce(project, process_project) as project,
    has_only_increments as is_increment,
    coalesce(written_at, occurred_at) as stated_at,
    written_at is not null as is_ledger_row,
    has_only_increments or (is_process_total and written_at is null) as is_lower_bound,
    -- A ledger row can correct a total downward. Other totals only grow, and snapshot_tokens orders them even if the clock stepped back.
    case when is_process_total or has_only_increments then unix_micros(stated_at) else 0 end as order_us,
    case when started_at is null or logged_by_source is not null then 0 else unix_micros(least(started_at, counted_from)) end as from_us,
    -- A call can be logged long after the row that includes it, so a process's last row covers all of that process's calls.
    greatest(
        unix_micros(coalesce(counted_until, occurred_at)),
        case
            when logged_by_source is not null then {{max_instant_us}}
            when is_process_total and stated_at >= coalesce(last_written_at, stated_at)
                then coalesce(unix_micros(next_started_at), {{max_instant_us}})
        end
    ) as until_us,
    -- No call that the total covers is earlier. A ledger's session without a trajectory has no calls.
    case when is_process_total then coalesce(session_started_at, occurred_at) else timestamp_micros(from_us) end as scan_from,
    {{may_cover_period "least(timestamp_micros(from_us), occurred_at)" "coalesce(counted_until, occurred_at)"}} as may_cover_period
from classified
