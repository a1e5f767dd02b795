select source, agent_type, {{compute_first_call_metrics}}
from {{ref "subagent_first_calls"}}
group by source, agent_type
order by prompt_usd desc nulls last, source, agent_type
