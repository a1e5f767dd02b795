select * exclude (host, is_latest)
from {{ref "prefix_subagent_sizes"}}
where is_latest
order by harness, variant, measurement_id, total_chars desc, agent_type
