-- Each provider's total, and its sums by bucket, by model and by day. An unfinished day is only in the section day.
-- The dollars of a sum cover the days that have a cost report, if any of its days has one.
with compared as (
    select
        *,
        billed_usd is not null or not bool_or(billed_usd is not null and not is_unfinished) over (partition by provider) as has_dollars,
        unnest(
            [('day', cast(day as string))] || if(is_unfinished, [], [('total', null), ('bucket', bucket), ('model', model_key)])
        ) as membership
    from {{ref "reconciliation"}}
),

sums as (
    select
        provider, membership[1] as section, membership[2] as key,
        bool_or(is_unfinished) as is_unfinished,
        cast(sum(statement_tokens) as bigint) as statement_tokens,
        cast(sum(logged_tokens) filter (statement_tokens is not null) as bigint) as logged_tokens,
        cast(sum(unlogged_tokens) filter (statement_tokens is not null) as bigint) as unlogged_tokens,
        cast(sum(unseen_tokens) as bigint) as unseen_tokens,
        round(sum(columns('_usd$')) filter (has_dollars or membership[1] = 'day'), 10) + 0
    from compared
    group by all
)

select
    *,
    -- Without a usage report, unseen usage and price differences cannot be told apart.
    nullif(round(gap_usd - unlogged_usd - coalesce(unseen_usd, 0) - coalesce(price_difference_usd, 0), 8), 0) as unexplained_usd
from sums
order by provider, section, case when section = 'day' then key end, billed_usd desc nulls last, statement_tokens desc, key
