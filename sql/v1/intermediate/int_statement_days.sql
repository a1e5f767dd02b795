/*
description = """
Which UTC days do the statements cover, and with what? A day is unfinished if a file was saved before its end, or ends
within it. lacks_models is true if one of its reports is not grouped by model. lacks_selection is true if workspaces
or keys are chosen, and a report is not grouped by them; it is then not used."""
grain = "one row per (provider, day)"
key = ["provider", "day"]
materialized = true
*/
with kinds as (
    select
        provider, kind, day,
        max(least(saved_at, covers_until)) < timestamp_micros((unix_date(day) + 1) * 864e8) as is_unfinished,
        bool_or(has_usage) and not bool_or(model is not null) as lacks_models,
        bool_or(has_usage) and (
            {{if scope.Statement.Workspaces}}count(workspace) = 0 or {{end}}{{if scope.Statement.Keys}}count(api_key) = 0 or {{end}}false
        ) as lacks_selection
    from (
        select
            *,
            {{get_utc_day "occurred_at"}} as day,
            input_tokens + cache_read_tokens + output_tokens > 0 or billed_usd <> 0 as has_usage
        from {{ref "statement_lines"}}
    )
    group by provider, kind, day
),

-- The Console's files omit the days without usage, which they cover nonetheless.
covered as (
    select distinct provider, kind, cast(unnest(range({{get_utc_day "covers_from"}}, {{get_utc_day "covers_until"}}, interval 1 day)) as date) as day
    from (select distinct provider, kind, covers_from, covers_until from {{ref "lake_statement_lines"}})
)

select
    provider, day,
    bool_or(kind = 'usage' and lacks_selection is not true) as has_usage_report,
    bool_or(kind = 'cost' and lacks_selection is not true) as has_cost_report,
    coalesce(bool_or(is_unfinished), false) as is_unfinished,
    coalesce(bool_or(lacks_models), false) as lacks_models,
    coalesce(bool_or(lacks_selection), false) as lacks_selection
from kinds
full join covered using (provider, kind, day)
where {{in_period "timestamp_micros(unix_date(day) * 864e8)"}}
group by provider, day
