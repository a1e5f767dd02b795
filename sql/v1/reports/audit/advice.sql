-- The actions that would have saved the most in the period, each with its setting.
with scenarios as (
    from (
        values
        (1, 'compact-earlier', null, null, 167000),
        (2, 'main-cache-5m', 'main', 300, null), (3, 'main-cache-1h', 'main', 3600, null),
        (4, 'subagent-cache-5m', 'subagent', 300, null), (5, 'subagent-cache-1h', 'subagent', 3600, null)
    ) as scenarios (scenario_id, action, only_scope, new_ttl_seconds, compact_at_tokens)
    cross join (select cast(null as varchar) as new_model)
),

altered as ({{alter_calls "scenarios"}}),

priced as ({{price_calls "altered" (ref "model_prices")}}),

-- Savings of one method do not overlap, but those of two methods can.
savings as (
    select
        action, action as method, action as kind, source, session_id, agent_id, saved_usd as cost_usd,
        if(compact_at_tokens is null, changed_call_count, compaction_count) as occurrence_count
    from ({{compare_scenario_costs "priced"}})
    inner join scenarios using (scenario_id)
    union all by name
    select
        case when kind <> 'large-result' then kind when tool_class = 'shell' then 'large-shell-result' when tool_class = 'read' then 'large-read' else kind end
            as action,
        'waste' as method, 1 as occurrence_count,
        -- A limit on a result's size saves only the part above the limit.
        waste.* replace (cost_usd * if(kind = 'large-result', 1 - large_result_bytes / result_bytes, 1) as cost_usd)
    from {{ref "waste"}} as waste
    cross join {{ref "audit_rules"}}
    union all by name
    select
        'unused-server' as action, 'unused' as method, 'unused-server' as kind, c.source, session_id, agent_id, mcp_server,
        c.cost_usd, 0 as occurrence_count
    from {{ref "context_costs"}} as c
    inner join {{ref "unused_context"}} as u on u.source = c.source and u.kind = 'mcp_server' and u.name = c.mcp_server
    where component in ('tool_schemas', 'tool_listings')
    {{- if not .HasRTKRuns}}
    union all by name
    select
        'install-rtk' as action, 'rtk' as method, 'install-rtk' as kind, source, session_id, nullif(scope, 'main') as agent_id,
        supported_command as command, removable_usd as cost_usd, calls as occurrence_count
    from {{ref "int_adoption_rollup"}}
    where removable_usd > 0 and not exists (from {{ref "int_adoption_rollup"}} where status = 'routed')
    {{- end}}
),

candidates as (
    select v.*, s.setting_file, s.setting, sum(cost_usd) over (partition by v.action, v.source) as total_usd
    from savings as v
    inner join (
        select action, c.source, arg_min_null(setting_file, s.source is null) as setting_file, arg_min(setting, s.source is null) as setting
        from {{ref "int_action_settings"}} as s
        inner join {{ref "source_capabilities"}} as c on coalesce(s.source = c.source, true)
        group by all
    ) as s on s.action = v.action and s.source = v.source
    qualify total_usd >= (select advice_usd from {{ref "audit_rules"}})
),

-- The savings in a session's main thread, and those in its subagents, each count only for the method of their largest
-- action. So no dollar is in two actions. Losses always count.
exclusive as (
    select *
    from candidates
    qualify
        cost_usd < 0
        or method = arg_max(method, (cost_usd > 0 is true, total_usd, action)) over (partition by source, session_id, agent_id is null)
),

actions as (
    select
        action, source, kind, setting_file,
        array_to_string(list_sort(list(distinct concat_ws(' ', setting, mcp_server))), '; ') as setting,
        round(sum(cost_usd), 10) as cost_usd,
        cast(sum(occurrence_count) as bigint) as times,
        cast(coalesce(sum(tokens), 0) as bigint) as tokens,
        unnest(arg_max(struct_pack(session_id, tool_name, tool_class, command, file, line), (cost_usd, session_id, line)))
    from exclusive
    group by action, source, kind, setting_file
),

-- The two lifetimes of one cache exclude each other.
distinct_actions as (
    select *
    from actions
    qualify row_number() over (partition by source, regexp_replace(action, '-(5m|1h)$', '') order by cost_usd desc, action) = 1
)

select a.*
from distinct_actions as a
cross join {{ref "audit_rules"}} as r
where
    cost_usd >= r.advice_usd
    and 100 * cost_usd >= r.advice_pct * (select sum(cost_usd) from {{ref .Rollup}} where part = 'this')
qualify row_number() over (order by cost_usd desc, action, source) <= r.advice_count
order by cost_usd desc, action, source
