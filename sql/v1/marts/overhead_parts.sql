/*
description = """
What did caveman save and cost? Every amount is additive. The saving is an estimate: it applies the reduction in
overhead_observed where that decides, and otherwise assumes that the modes full and caveman shorten prose by
settings.caveman_ratio. The columns all_output_* apply that ratio to all output of the main thread instead, and assume
the size of the rules. History has no prose sizes and no dollars."""
grain = "one row per row of int_caveman_groups or of int_caveman_history_parts"
materialized = true

[columns]
session_id = "The top-level session. A subagent's responses have the session that started it."
session_key = "The session's id, or one name for all of a user's history rows that lack it."
basis = "The evidence for caveman's mode: log, flag-mtime, whole-session or history."
scope = "main, or subagent for a subagent that received the rules."
project = "The directory in which the session ran."
started_at = "The time of the first response."
day = "The day, in the report's time zone."
model_name = "The model."
mode = "caveman's mode; none if it was off, null if unknown."
is_active = "True if caveman was on."
responses = "The number of responses."
output_tokens = "Output, including reasoning."
cache_read_tokens = "Input read from cache."
prose_tokens = "The part of the output that is prose; null if the log does not show it."
unpriced_responses = "The number of responses with caveman on that have no price."
logged_rule_responses = "The number of responses with caveman on whose rules were measured from the hook context."
is_observed = "True if the saving applies the observed reduction."
reducible_usd = "The cost of the prose with caveman on."
overhead_tokens = "The input that the rules added: as logged, or else caveman_overhead_tokens per response."
overhead_usd = "The cost of that input."
saved_tokens = "The estimated output saved; null if no ratio applies or the prose size is unknown."
saved_usd = "What that output would have cost."
net_tokens = "saved_tokens minus overhead_tokens, over the responses that have an estimate."
net_usd = "saved_usd minus overhead_usd, over the same responses."
assumed_net_usd = "net_usd at the assumed ratio, even where a reduction was observed."
all_output_reducible_usd = "The cost of the main thread's output with caveman on."
all_output_overhead_tokens = "caveman_overhead_tokens per main-thread response with caveman on."
all_output_overhead_usd = "That input at the price of each response's average input token."
all_output_saved_tokens = "The output saved if caveman_ratio applied to all output of the main thread."
all_output_saved_usd = "What that output would have cost."
all_output_net_tokens = "all_output_saved_tokens minus the rules of the responses that have such an estimate."
all_output_net_usd = "The same difference in USD."
*/
with parts as (
    select
        *,
        session_id as session_key,
        scope = 'main' and {{has_caveman_ratio}} as has_all_output_net,
        case when has_all_output_net then output_tokens end as shortened_tokens
    from {{ref "int_caveman_groups"}}
    union all by name
    select
        session_id, session_key, mode, output_tokens, cache_read_tokens, shortened_tokens,
        'history' as basis,
        'main' as scope,
        local_day(occurred_at) as day,
        model as model_name,
        occurred_at as started_at,
        turns as responses,
        turns as unpriced_responses,
        turns * caveman_overhead_tokens as rule_tokens,
        has_net as has_all_output_net
    from {{ref "int_caveman_history_parts"}}
    cross join {{ref "assumptions"}}
),

estimates as (
    select
        p.*,
        s.caveman_overhead_tokens,
        coalesce(mode <> 'none', false) as is_active,
        is_active and scope = 'main' as is_active_in_main,
        s.caveman_ratio / (1 - s.caveman_ratio) as assumed_saved_per_token,
        is_active and {{is_persistent_caveman_mode}} and basis <> 'history' and o.reduction is not null as has_observation,
        has_observation and o.measure = 'all_output' as observes_all_output,
        case
            when has_observation then o.reduction / (1 - o.reduction)
            when {{has_caveman_ratio}} then assumed_saved_per_token
        end as saved_per_token,
        if(observes_all_output, output_tokens, prose_tokens) * saved_per_token as exact_saved_tokens,
        shortened_tokens * assumed_saved_per_token as exact_all_output_tokens
    from parts as p
    cross join {{ref "assumptions"}} as s
    left join {{ref "overhead_observed"}} as o on o.model_name = p.model_name and o.decides_verdict
),

-- A session's saving is rounded once. Each part gets the amount by which it changes the rounded running sum.
running_sums as (
    select
        *,
        sum(exact_saved_tokens) over in_session as running_saved_tokens,
        sum(exact_all_output_tokens) over in_session as running_all_output_tokens
    from estimates
    window in_session as (partition by session_key order by started_at, model_name, mode, scope, prose_tokens rows unbounded preceding)
)

select
    session_id, session_key, basis, scope, project, started_at, day, model_name, mode, is_active,
    responses, output_tokens, cache_read_tokens,
    prose_tokens,
    case when is_active then unpriced_responses end as unpriced_responses,
    case when is_active then logged_rule_responses end as logged_rule_responses,
    has_observation and exact_saved_tokens is not null as is_observed,
    case when is_active then prose_usd end as reducible_usd,
    cast(case when is_active then rule_tokens else 0 end as bigint) as overhead_tokens,
    case when is_active then rule_usd when basis <> 'history' then 0 end as overhead_usd,
    round(running_saved_tokens) - round(running_saved_tokens - exact_saved_tokens) as saved_tokens,
    if(observes_all_output, output_usd, prose_usd) * saved_per_token as saved_usd,
    saved_tokens - overhead_tokens as net_tokens,
    saved_usd - overhead_usd as net_usd,
    case when {{has_caveman_ratio}} then prose_usd * assumed_saved_per_token - overhead_usd end as assumed_net_usd,
    case when is_active_in_main then output_usd end as all_output_reducible_usd,
    case when is_active_in_main then responses else 0 end * caveman_overhead_tokens as all_output_overhead_tokens,
    case when is_active_in_main then assumed_rule_usd when basis <> 'history' then 0 end as all_output_overhead_usd,
    round(running_all_output_tokens) - round(running_all_output_tokens - exact_all_output_tokens) as all_output_saved_tokens,
    case when has_all_output_net then output_usd * assumed_saved_per_token end as all_output_saved_usd,
    case
        when has_all_output_net and {{has_caveman_ratio}} then coalesce(all_output_saved_tokens, 0) - coalesce(all_output_overhead_tokens, 0)
    end as all_output_net_tokens,
    all_output_saved_usd - all_output_overhead_usd as all_output_net_usd
from running_sums
