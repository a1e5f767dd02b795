/*
description = """
Why does a provider's statement differ from spend? gap_usd is the sum of unlogged_usd, unseen_usd and price_difference_usd.
Only the days that a statement covers are listed, and only calls that the provider itself served are compared."""
grain = "one row per provider, UTC day, model and bucket"
key = ["provider", "day", "model_key", "bucket"]
materialized = true

[columns]
provider = "anthropic or openai."
day = "The day in UTC."
model_key = "The model; null for a charge without a model, and on a day whose statement is not grouped by model."
bucket = "input, cache_read, cache_write, output, or other for searches and for costs that are not split by kind of token."
is_unfinished = "True if the statement was saved before the day's end."
statement_tokens = "The tokens that the provider states; null without a usage report for the day."
logged_tokens = "The tokens of the logged calls."
unlogged_tokens = "The tokens of the unlogged calls that the clients' totals reveal."
unseen_tokens = "The statement's tokens that are neither logged nor derived; negative if the lake has more."
billed_usd = "The amount that the provider states; null without a cost report for the day."
logged_usd = "The cost of the logged calls."
gap_usd = "billed_usd less logged_usd."
unlogged_usd = "The cost of the unlogged calls that the clients' totals reveal."
unseen_usd = "The cost of unseen_tokens at our prices."
price_difference_usd = "What remains of the gap once the tokens agree; null without both reports. It includes whatever we cannot price."
*/
with lines as (
    select
        * replace (
            -- The cost report has display names, such as Claude Haiku 3.5 for claude-3-5-haiku.
            case
                when regexp_matches(model, '^Claude .*[0-9]')
                    then replace(replace(lower(regexp_replace(model, '^Claude ([A-Za-z]+) (3[.0-9]*)$', 'Claude \2 \1')), ' ', '-'), '.', '-')
                else model
            end as model
        ),
        false as is_refusal, cast(null as string) as refusal_category
    from {{ref "statement_lines"}}
    where
        true
        {{- with scope.Statement.Workspaces}} and workspace in ({{.}}){{end}}
        {{- with scope.Statement.Keys}} and api_key in ({{.}}){{end}}
),

stated as (
    select
        c.provider, c.occurred_at, p.model_key,
        unnest(cast(
            case c.kind
                when 'cost' then [(coalesce(c.bucket, 'other'), 0, null, c.billed_usd)]
                else [
                    ('input', c.input_tokens, c.input_tokens * p.input_rate, null),
                    ('cache_read', c.cache_read_tokens, c.cache_read_tokens * p.cache_read_rate, null),
                    (
                        'cache_write', c.cache_write_5m_tokens + c.cache_write_1h_tokens + c.cache_write_unknown_tokens,
                        (c.cache_write_5m_tokens + c.cache_write_unknown_tokens) * p.cache_write_5m_rate
                        + coalesce(c.cache_write_1h_tokens * p.cache_write_1h_rate, 0), null
                    ),
                    ('output', c.output_tokens, c.output_tokens * p.output_rate, null)
                ]
            end as struct(bucket varchar, tokens bigint, list_usd double, billed_usd double)[]
        )) as part
    from lines as c
    inner join ({{resolve_prices "lines"}}) as p on p.kind_key = {{compute_kind_key "c"}}
    where
        coalesce(c.occurred_at >= p.valid_from, true) and coalesce(c.occurred_at < p.valid_to, true) and p.min_prompt_tokens <= 0 and not p.is_peak
        {{- if scope.Models}} and p.model_key in (select model_key from {{ref "int_model_keys"}} where {{in_model "logged_model"}}){{end}}
),

spent as (
    select
        lower(provider) as provider, occurred_at, model_key, is_logged,
        unnest(cast([
            ('input', input_tokens, input_usd * is_split), ('cache_read', cache_read_tokens, cache_read_usd * is_split),
            ('cache_write', cache_write_tokens, cache_write_usd * is_split), ('output', output_tokens, output_usd * is_split),
            ('other', 0, cost_usd - (input_usd + cache_read_usd + cache_write_usd + output_usd) * is_split)
        ] as struct(bucket varchar, tokens bigint, usd double)[])) as part
    from (select *, calls > 0 as is_logged, cast(valuation_mode <> 'reported' as int) as is_split from {{ref "spend"}})
    -- Bedrock and Vertex bill the models of these names.
    where not regexp_matches(coalesce(model, ''), '(anthropic|openai)\.|@|^arn:')
),

sides as (
    select provider, occurred_at, model_key, part.bucket, part.tokens as statement_tokens, part.list_usd, part.billed_usd from stated
    union all by name
    select
        provider, occurred_at, model_key, part.bucket,
        if(is_logged, part.tokens, 0) as logged_tokens, if(is_logged, part.usd, 0) as logged_usd,
        if(is_logged, 0, part.tokens) as unlogged_tokens, if(is_logged, 0, part.usd) as unlogged_usd
    from spent
),

totals as (
    select
        d.provider, d.day, case when not d.lacks_models then nullif(s.model_key, '') end as model_key, s.bucket, d.is_unfinished,
        case when d.has_usage_report then cast(coalesce(sum(s.statement_tokens), 0) as bigint) end as statement_tokens,
        cast(coalesce(sum(s.logged_tokens), 0) as bigint) as logged_tokens,
        cast(coalesce(sum(s.unlogged_tokens), 0) as bigint) as unlogged_tokens,
        case when d.has_cost_report then coalesce(sum(s.billed_usd), 0) end as billed_usd,
        coalesce(sum(s.logged_usd), 0) as logged_usd,
        coalesce(sum(s.unlogged_usd), 0) as unlogged_usd,
        sum(s.list_usd) as list_usd
    from sides as s
    inner join {{ref "int_statement_days"}} as d on d.provider = s.provider and d.day = {{get_utc_day "s.occurred_at"}}
    group by d.provider, d.day, 3, s.bucket, d.is_unfinished, d.has_usage_report, d.has_cost_report
)

select
    * exclude (list_usd),
    statement_tokens - logged_tokens - unlogged_tokens as unseen_tokens,
    round(billed_usd - logged_usd, 10) as gap_usd,
    round(unseen_tokens * coalesce(
        list_usd / nullif(statement_tokens, 0), (logged_usd + unlogged_usd) / nullif(logged_tokens + unlogged_tokens, 0), 0
    ), 10) as unseen_usd,
    round(gap_usd - unlogged_usd - unseen_usd, 10) as price_difference_usd
from totals
where statement_tokens <> 0 or logged_tokens + unlogged_tokens > 0 or billed_usd <> 0 or abs(logged_usd + unlogged_usd) > 1e-9
