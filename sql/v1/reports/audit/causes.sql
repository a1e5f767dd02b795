-- The few causes that explain most of the selected session's cost. The components of the prompt and the two kinds of
-- output do not overlap. A large context and cache breaks describe the same dollars from another side.
with calls as (
    select
        c.*, s.context_tokens,
        c.output_usd * least(1, s.reasoning_tokens / nullif(s.full_output_tokens, 0)) as reasoning_usd,
        least(c.output_tokens, s.reasoning_tokens) as reasoning_tokens
    from {{ref "int_call_costs"}} as c
    left join {{ref "int_context_steps"}} as s on s.source = c.source and s.event_id = c.event_id and s.unattributed_reason is null
),

parts as (
    select component, name, sum(entry_usd + reread_usd) as cost_usd, sum(tokens) as tokens
    from {{ref "int_context_parts"}}
    where component <> 'unattributed'
    group by component, name
),

causes as (
    select
        'large_context' as cause, count(*) as occurrence_count, max(context_tokens) as tokens,
        any_value(large_context_tokens) as threshold_tokens, sum(cost_usd) as cost_usd,
        arg_min(file, occurred_at) as file, arg_min(line, occurred_at) as line
    from calls
    inner join {{ref "audit_rules"}} on context_tokens > large_context_tokens
    union all by name
    select
        'cache_breaks' as cause, arg_max(cause, cost_usd) as detail, count(*) as occurrence_count, sum(lost_tokens) as tokens,
        sum(cost_usd) as cost_usd, arg_max(file, cost_usd) as file, arg_max(line, cost_usd) as line
    from {{ref "cache_breaks"}}
    union all by name
    select 'reasoning' as cause, sum(reasoning_tokens) as tokens, sum(reasoning_usd) as cost_usd from calls
    union all by name
    select
        'output' as cause, sum(output_tokens - coalesce(reasoning_tokens, 0)) as tokens,
        sum(output_usd - coalesce(reasoning_usd, 0)) as cost_usd
    from calls
    union all by name
    select
        component as cause, arg_max(name, cost_usd) as detail, max(cost_usd) as detail_usd, sum(tokens) as tokens,
        sum(cost_usd) as cost_usd
    from parts
    group by component
)

select
    cause, detail, round(detail_usd, 10) as detail_usd, occurrence_count, cast(tokens as bigint) as tokens, threshold_tokens,
    round(cost_usd, 10) as cost_usd, 1e2 * cost_usd / (select sum(cost_usd) from calls) as share_pct, file, line
from causes
cross join {{ref "audit_rules"}}
where cost_usd > 0 and share_pct >= cause_pct
qualify row_number() over (order by cost_usd desc, cause) <= cause_count
order by cost_usd desc, cause
