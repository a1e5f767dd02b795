/*
description = """
How much of each limit is used, and where is it heading? It sums spend, so a period filter that cuts into a budget's
period understates it. Unpriced tokens add nothing: with only those, spent_usd is null and the level is unknown. The
projection keeps the period's pace so far, and waits for its first hour to pass. A plan is a monthly row with is_plan.
It has no level, since using more than it costs is its purpose."""
grain = "one row per row of int_budget_periods; per session, or per project, where the limit is for each"
key = ["budget", "period_start", "source", "session_id", "project"]

[columns]
user = "The member of a team whom the limit or plan is for; null if it is for all together."
budget = "The limit's position in the config, counting budgets first and then plans."
is_plan = "True for a subscription, whose price stands in limit_usd."
period = "day, week, month or session."
period_start = "The period's first day."
period_end = "The period's last day."
project = "The project that the limit is for; null for all."
source = "The source that the limit is for; null for all."
session_id = "The session, under a limit per session."
limit_usd = "The limit."
spent_usd = "The spend so far; null if none of it has a price."
remaining_usd = "The limit less the spend."
used_pct = "The spend as a share of the limit."
level = "ok, info, warning, critical, exceeded or unknown; null for a plan."
projected_usd = "The spend at the period's end, at its pace so far."
limit_reached_at = "When that pace reaches the limit, if within the period."
coverage_pct = "The share of the tokens whose price is known."
*/
with daily as (
    select
        day, source, "user", session_id, project,
        sum(cost_usd) as cost_usd, sum(billing_tokens) as billing_tokens, sum(covered_tokens) as covered_tokens
    from {{ref "spend"}}
    group by day, source, "user", session_id, project
),

used as (
    select
        p.budget, p.period_start,
        case when p.period = 'session' then d.source end as session_source,
        case when p.period = 'session' then d.session_id end as session_id,
        case when p.each_project then d.project end as own_project,
        round(sum(d.cost_usd), 10) as cost_usd,
        sum(d.billing_tokens) as billing_tokens,
        sum(d.covered_tokens) as covered_tokens
    from {{ref "int_budget_periods"}} as p
    cross join daily as d
    where
        (p.period = 'session' or d.day between p.period_start and p.period_end)
        and {{budget_covers "p" "d"}}
        and {{matches_budget_project "p.project" "d.project"}}
    group by all
    having bool_or(d.day between p.period_start and p.period_end)
),

paced as (
    select
        p.budget, p.is_plan, p.period, p.period_start, p.period_end, p.limit_usd, p."user", u.session_id,
        coalesce(u.own_project, case when u.budget is not null and p.each_project then '(none)' end, p.project) as project,
        coalesce(u.session_source, p.source) as source,
        case when u.budget is null then 0 else u.cost_usd end as spent_usd,
        coalesce(1e2 * u.covered_tokens / nullif(u.billing_tokens, 0), 100) as coverage_pct,
        -- The bounds are instants, because a day with a daylight saving transition is not 24 hours long.
        unix_micros(cast(p.period_start as timestamptz)) as start_us,
        unix_micros(cast(p.period_end + 1 as timestamptz)) - start_us as length_us,
        unix_micros(p.as_of) - start_us as elapsed_us,
        case
            when p.period <> 'session' and elapsed_us >= 3600e6 and elapsed_us < length_us
                then round(spent_usd * length_us / elapsed_us, 10)
        end as projected_usd
    from {{ref "int_budget_periods"}} as p
    left join used as u on u.budget = p.budget and u.period_start = p.period_start
)

select
    budget, is_plan, period, period_start, period_end, project, source, session_id, limit_usd, spent_usd,
    round(limit_usd - spent_usd, 10) as remaining_usd,
    round(1e2 * spent_usd / limit_usd, 8) as used_pct,
    case
        when is_plan then null
        when used_pct >= 100 then 'exceeded'
        when used_pct >= 95 then 'critical'
        when used_pct >= 80 then 'warning'
        when used_pct >= 50 then 'info'
        when used_pct is null then 'unknown'
        else 'ok'
    end as level,
    projected_usd,
    case
        when spent_usd < limit_usd and projected_usd > limit_usd
            then timestamp_micros(start_us + round(elapsed_us * limit_usd / spent_usd))
    end as limit_reached_at,
    coverage_pct,
    "user"
from paced
