/*
description = "Sums waste by what a user could change: a large result's tool and command, or another kind in total."
grain = "one row per cause"
key = ["kind", "tool_name", "tool_class", "command"]
*/
select
    kind,
    case when kind = 'large-result' then tool_name end as tool_name,
    case when kind = 'large-result' then tool_class end as tool_class,
    case when kind = 'large-result' then command end as command,
    count(*) as times,
    cast(sum(tokens) as bigint) as tokens,
    round(sum(cost_usd), 10) as cost_usd,
    arg_max_null(session_id, (coalesce(cost_usd, 0), tokens, occurred_at)) as session_id,
    arg_max_null(file, (coalesce(cost_usd, 0), tokens, occurred_at)) as file,
    arg_max_null(line, (coalesce(cost_usd, 0), tokens, occurred_at)) as line
from {{ref "waste"}}
group by 1, 2, 3, 4
