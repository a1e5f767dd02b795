/*
description = """
Which causes break the cache most, and which are common enough to act on? Breaks on untrusted gateways are excluded. A
break with several causes counts under each, and its tokens and dollars are divided among them. A remedy is advised if
it applies to two or more breaks and at least half of all."""
grain = "one row per cause"
key = ["cause"]
inherits = ["cache_breaks"]

[columns]
breaks = "The breaks that have this cause."
share_pct = "Their share of all breaks."
remedy = "The cause whose advice applies. It differs from cause only for tool_order."
is_advised = "True if the remedy applies to enough breaks to be recommended."
*/
with split as (
    select event_id, unnest(causes) as cause, lost_tokens / len(causes) as lost_tokens, cost_usd / len(causes) as cost_usd
    from {{ref "cache_breaks"}}
    where not is_untrusted
),

shares as (
    select
        *,
        case when cause = 'tool_order' then 'tools' else cause end as remedy,
        count(distinct event_id) over (partition by remedy) as remedy_breaks,
        count(distinct event_id) over () as all_breaks
    from split
)

select
    cause,
    count(*) as breaks,
    1e2 * count(*) / all_breaks as share_pct,
    cast(sum(lost_tokens) as bigint) as lost_tokens,
    round(sum(cost_usd), 10) as cost_usd,
    remedy,
    remedy_breaks >= 2 and 2 * remedy_breaks >= all_breaks and remedy <> 'unknown' as is_advised
from shares
group by cause, remedy, remedy_breaks, all_breaks
