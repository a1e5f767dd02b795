-- Each logged prefix by component, beside the latest measurement of the user's own configuration.
with logged as (
    select
        source, scope, agent_type, component,
        cast(round(sum(tokens)) as bigint) as tokens, cast(sum(size_bytes) as bigint) as size_bytes
    from {{ref "logged_prefixes"}}
    group by all
),

measured as (
{{- if .HasMeasurements}}
    select harness as source, if(agent_type is null, 'main', 'subagent') as scope, agent_type, component, cast(sum(chars) as bigint) as measured_chars
    from {{ref "prefix_components"}}
    where is_floor is not true and component not in ('user_prompts', 'unattributed')
    group by harness, agent_type, component, measured_at, measurement_id
    qualify rank() over (partition by harness, agent_type order by measured_at desc, measurement_id) = 1
{{- else}}
    select source, scope, agent_type, component, cast(null as bigint) as measured_chars from logged where false
{{- end}}
)

select source, scope, agent_type, component, max(tokens) as tokens, max(size_bytes) as size_bytes, max(measured_chars) as measured_chars
from (select * from logged union all by name select * from measured)
group by source, scope, agent_type, component
qualify count(max(tokens)) over (partition by source, scope, agent_type) > 0
order by source, scope, agent_type, tokens desc nulls last, component
