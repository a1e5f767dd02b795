select source, session_id, {{describe_session}}
from {{ref "int_period_rollup"}}
where part = 'this'
group by source, session_id
order by cost_usd desc nulls last, session_id
limit {{.Limit}}
