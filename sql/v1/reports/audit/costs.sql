-- The selected session's cost: in all, by model, and by subagent. Each names its first record.
select
    case when grouping(model_name) = 0 then 'model' when grouping(scope) = 0 then scope else 'total' end as part,
    coalesce(model_name, agent_id) as name,
    agent_type,
    min_by(project, occurred_at) as project,
    min(occurred_at) as started_at,
    max(occurred_at) as ended_at,
    {{compute_spend_metrics}},
    arg_min_null(file, (scope <> 'main', occurred_at, line)) as file,
    arg_min_null(line, (scope <> 'main', occurred_at, line)) as line
from {{ref "spend"}}
group by grouping sets ((), (model_name), (scope, agent_id, agent_type))
order by cost_usd desc nulls last, calls desc, name
