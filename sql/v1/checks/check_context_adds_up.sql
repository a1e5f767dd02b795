/*
description = """
Failing rows: threads and days whose components do not add up to their calls' prompt tokens and prompt cost, or that
have a negative component."""
grain = "one row per failure"
*/
select
    source, session_id, scope, agent_id, day,
    sum(tokens) as token_difference, sum(cost_usd) as usd_difference
from (
    select source, session_id, scope, agent_id, day, tokens, cost_usd, cost_usd < -1e-9 as is_negative from {{ref "context_costs"}}
    union all
    select source, session_id, scope, agent_id, local_day(occurred_at), -prompt_tokens, -{{compute_prompt_cost}}, false
    from {{ref "priced_calls"}}
    where {{is_selected}}
)
group by all
having not abs(token_difference) < 0.01 or not abs(usd_difference) < 1e-6 or bool_or(is_negative)
