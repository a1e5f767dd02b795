/*
description = """
What was spent? cost_usd is list-price value, not a subscription's bill, and is null if nothing could be priced. Show
covered_tokens / billing_tokens beside any sum of it."""
grain = """
one row per logged call, and per unlogged remainder (calls = 0; its scope is unlogged, or auxiliary where the client
totals its side calls apart)"""
key = ["source", "event_id"]
inherits = ["priced_calls"]
portable = true

[columns]
reported_cost_usd = "The client's own estimate of the cost. For a call without a price, it can be a share of the client's session total."
day = "The day, in the report's time zone."
week = "The Monday of that day's week."
month = "The first day of that day's month."
account = "The agent's configuration directory that contains the log; null in an export that hides paths."
pull_request = "The pull request that the session's work led to, as OWNER/NAME#NUMBER."
ticket = "The part of git_branch that the setting ticket_pattern matches."
cost_center = "The first configured cost center that lists the user or the project."
*/
with attributed as (
    select
        s.*,
        local_day(s.occurred_at) as day,
        {{find_account "s.source" "s.file"}} as account,
        -- Work on the branch of the previous pull request belongs to it, unless the next one has that branch too.
        case
            when s.git_branch is not distinct from l.previous_branch and l.next_pull_request is null then l.previous_pull_request
            when s.git_branch = l.previous_branch and l.previous_branch <> l.next_branch then l.previous_pull_request
            else l.next_pull_request
        end as pull_request,
        nullif(regexp_extract(s.git_branch, {{scope.TicketPattern}}, {{scope.TicketPattern.GetGroupIndex}}), '') as ticket,
        {{find_cost_center "s.\"user\"" "s.project"}} as cost_center
    from (select * from {{ref "int_spend"}} where {{is_selected}}) as s
    left join {{ref "int_pull_request_spans"}} as l
        on
            l.source = s.source and l.session_id = s.session_id
            and unix_micros(s.occurred_at) > l.after_us and unix_micros(s.occurred_at) <= l.until_us
)

select
    *,
    cast(date_trunc('week', day) as date) as week,
    cast(date_trunc('month', day) as date) as month
from attributed
