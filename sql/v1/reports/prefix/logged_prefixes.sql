select source, scope, agent_type, session_id, project, occurred_at, launch_count, cast(round(sum(tokens)) as bigint) as tokens
from {{ref "logged_prefixes"}}
group by all
order by source, scope, agent_type
