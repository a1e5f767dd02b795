/*
description = """
What had a session's logged calls added up to at each bound of each client total? The calls that a total covers are the
running sums at its upper bound (sign = 1) minus those at its lower bound (sign = -1), so the work is linear in calls and
snapshots. A series is the calls that count toward the totals of one session_key, model_key and scope. A call whose cost
only a total can state has a row too, with its weight."""
grain = "one row per bound of a client total (total_id, sign), and per call without a price (event_id) in a series"
materialized = true
*/
with series as materialized (
    select session_key, model_key, scope, bool_or(omits_side_calls) as omits_side_calls, max(from_us) as last_from_us, min(until_us) as first_until_us
    from {{ref "int_client_total_snapshots"}}
    group by session_key, model_key, scope
),

sessions as materialized (
    select session_key, array_agg(model_key) as model_keys, max(last_from_us) as last_from_us, min(first_until_us) as first_until_us
    from series
    group by session_key
),

-- The calls that all of a session's totals cover are summed at once. That is most calls, so few rows are sorted.
calls as (
    select
        s.session_key, c.model_key, c.scope, c.price_origin is null as lacks_price_row,
        case when c.cost_usd is null then c.event_id end as event_id,
        case when unix_micros(c.occurred_at) between s.last_from_us and s.first_until_us then s.first_until_us else unix_micros(c.occurred_at) end as at_us,
        sum(c.input_tokens) as input_tokens,
        sum(c.cache_read_tokens) as cache_read_tokens,
        sum(c.cache_write_5m_tokens) as cache_write_5m_tokens,
        sum(c.cache_write_1h_tokens) as cache_write_1h_tokens,
        sum(c.cache_write_tokens) as cache_write_tokens,
        sum(c.output_tokens) as output_tokens,
        sum(c.web_search_requests) as web_search_requests,
        sum(c.cost_usd) as cost_usd
    from {{ref "priced_calls"}} as c
    inner join sessions as s on s.session_key = session_key(c.source, c.session_id)
    -- The bound lets DuckDB skip files, and all of them if there is no snapshot.
    where c.occurred_at >= (select coalesce(min(scan_from), timestamp_micros({{max_instant_us}})) from {{ref "int_client_total_snapshots"}})
    group by all
),

entries as (
    select *, cast(null as string) as total_id, 0 as sign from calls
    union all
    select
        session_key, model_key, scope, null, null, case when sign = 1 then until_us else least(from_us, until_us + 1) end,
        null, null, null, null, null, null, null, null, total_id, sign
    from {{ref "int_client_total_snapshots"}}
    cross join (values (-1), (1)) as bounds (sign)
),

-- A snapshot is dated by the main thread's last line, but a subagent may have kept running
-- after it. The snapshot therefore covers every call before the main thread's next call, or before new counters start.
positioned as (
    select
        *,
        case
            when sign = 1 then coalesce(min(case when sign = -1 or (sign = 0 and scope = 'main') then at_us end) over later, {{max_instant_us}} + 1)
            else at_us
        end as position_us
    from entries
    window later as (partition by session_key order by at_us desc, sign desc rows unbounded preceding)
),

-- A gateway may answer under another model name than the one that the client counts by. Such a call
-- is in the series of every model, so a remainder may be missed, but no call counts twice.
assigned as (
    select
        e.*, s.model_key as series_model_key, s.scope as series_scope,
        case when not (s.omits_side_calls and e.scope = 'auxiliary') then 1 end as inclusion,
        s.model_key not in ('*', e.model_key) as is_unlisted,
        case
            when e.event_id is not null and (s.model_key = '*' or (s.model_key = e.model_key and e.lacks_price_row))
                then inclusion * {{compute_token_weight "e.input_tokens" "e.cache_read_tokens" "e.cache_write_tokens" "e.output_tokens"}}
        end as weight
    from positioned as e
    inner join series as s on s.session_key = e.session_key
    inner join sessions as listed on listed.session_key = e.session_key
    where case
        when e.sign <> 0 then s.model_key = e.model_key and s.scope = e.scope
        when s.scope = 'auxiliary' and e.scope <> 'auxiliary' then false
        else s.model_key in ('*', e.model_key) or not array_contains(listed.model_keys, e.model_key)
    end
),

accumulated as (
    select
        session_key, series_model_key as model_key, series_scope as scope, total_id, sign, event_id, weight,
        sum(inclusion * input_tokens) over earlier as input_tokens,
        sum(inclusion * cache_read_tokens) over earlier as cache_read_tokens,
        sum(inclusion * cache_write_5m_tokens) over earlier as cache_write_5m_tokens,
        sum(inclusion * cache_write_1h_tokens) over earlier as cache_write_1h_tokens,
        sum(inclusion * cache_write_tokens) over earlier as cache_write_tokens,
        sum(inclusion * output_tokens) over earlier as output_tokens,
        sum(inclusion * web_search_requests) over earlier as web_search_requests,
        sum(inclusion * cost_usd) over earlier as cost_usd,
        sum(case when inclusion is null then cost_usd end) over earlier as side_cost_usd,
        sum(case when is_unlisted then input_tokens + cache_read_tokens + cache_write_tokens + output_tokens end) over earlier as unlisted_tokens,
        count(case when inclusion = 1 then event_id end) over earlier as unpriced_calls,
        sum(weight) over earlier as cumulative_weight
    from assigned
    window earlier as (
        partition by session_key, series_model_key, series_scope order by position_us, abs(sign) desc, event_id rows unbounded preceding
    )
)

select * from accumulated where sign <> 0 or weight > 0
