/*
description = """
What does sid-code's own /cache count? These are the client's figures, never to be added to ours: a resumed session
counts once per process, and all of a session falls on one day, in UTC, under one model."""
grain = "one row per id in its ledger, as last written"
inherits = ["lake_client_totals"]

[columns]
day = "The day on which the ledger row was written, in UTC."
week = "The Monday of that day's week."
month = "The first day of that day's month."
prompt_tokens = "All input, cached or not."
cost_usd = "The cost that the client logged, including its auxiliary calls."
savings_usd = "The saving that the client logged."
is_untrusted = "True if the client found that the gateway misreports its cache use."
*/
select
    t.source, t.session_id, t.model, t.endpoint_host,
    cast(t.ledger_written_at at time zone 'UTC' as date) as day,
    cast(date_trunc('week', day) as date) as week,
    cast(date_trunc('month', day) as date) as month,
    t.input_tokens + t.cache_read_tokens + t.cache_write_unknown_tokens as prompt_tokens,
    t.cache_read_tokens,
    coalesce(t.ledger_cost_usd, t.reported_cost_usd, 0) + coalesce(t.side_cost_usd, 0) as cost_usd,
    t.reported_savings_usd as savings_usd,
    coalesce(v.verdict = 'untrusted', false) as is_untrusted
from (
    select *
    from {{ref "lake_client_totals"}}
    where ledger_written_at is not null and {{in_source "source"}}
    qualify row_number() over (partition by source, session_id order by ledger_written_at desc, snapshot_tokens desc) = 1
) as t
left join {{ref "channel_verdicts"}} as v on v.source = t.source and v.endpoint_host = t.endpoint_host
left join {{ref "lake_session_runs"}} as r on r.source = t.source and r.logged_session_id = t.session_id
where {{in_period "t.ledger_written_at"}} and {{in_model "t.model"}} and {{in_project "r.project"}}
