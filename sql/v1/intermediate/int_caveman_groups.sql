/*
description = """
The sums of int_caveman_responses. The rules are summed as if caveman were on, at their logged size or else at the
assumed one. The columns complete_* exclude responses whose output count is a lower bound."""
grain = "one row per session, scope, quarter hour, model and mode, and for responses with and without a known prose size"
materialized = true
*/
select
    session_id, basis, scope, model_name, mode,
    local_day(min(occurred_at)) as day,
    min(project) as project,
    min(occurred_at) as started_at,
    count(*) as responses,
    count(rule_tokens) as logged_rule_responses,
    count(*) filter (output_rate is null) as unpriced_responses,
    sum(cache_read_tokens) as cache_read_tokens,
    sum(output_tokens) as output_tokens,
    sum(output_tokens * output_rate) as output_usd,
    sum(prose_tokens) as prose_tokens,
    sum(prose_tokens * output_rate) as prose_usd,
    count(*) filter (not output_is_lower_bound) as complete_responses,
    sum(output_tokens) filter (not output_is_lower_bound) as complete_output_tokens,
    sum(prose_tokens) filter (not output_is_lower_bound) as complete_prose_tokens,
    sum(round(coalesce(rule_tokens, caveman_overhead_tokens))) as rule_tokens,
    sum(coalesce(rule_usd, caveman_overhead_tokens * prompt_rate)) filter (output_rate is not null) as rule_usd,
    sum(caveman_overhead_tokens * prompt_rate) as assumed_rule_usd
from {{ref "int_caveman_responses"}} as r
cross join {{ref "assumptions"}}
-- local_day is slow, so it is applied per quarter hour. Every time zone's days start on one.
group by session_id, basis, scope, model_name, mode, unix_micros(occurred_at) // 900000000, r.prose_tokens is null
