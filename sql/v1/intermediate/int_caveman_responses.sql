/*
description = """
In which caveman mode was each response written, and what did its prompt and its output cost per token? A subagent's
response is included only if its prompt has the logged rules. Both rates are null unless both are known."""
grain = "one row per call (event_id) of a session in int_caveman_spans"
key = ["event_id"]

[columns]
prompt_rate = "What the call paid for an average input token, cached or not."
*/
select
    c.event_id,
    c.session_id,
    c.scope,
    c.occurred_at,
    c.project,
    c.model_name,
    s.basis,
    case when c.occurred_at is not null or s.basis = 'whole-session' then s.mode end as mode,
    c.output_tokens,
    c.output_is_lower_bound,
    c.cache_read_tokens,
    o.prose_tokens,
    r.rule_tokens,
    r.rule_usd,
    case
        when c.output_rate is not null and c.input_rate is not null
            then coalesce((c.input_usd + c.cache_read_usd + c.cache_write_usd) / nullif(c.prompt_tokens, 0), c.input_rate)
    end as prompt_rate,
    case when c.input_rate is not null then c.output_rate end as output_rate
from {{ref "priced_calls"}} as c
inner join {{ref "int_caveman_spans"}} as s
    on
        s.session_id = c.session_id
        and coalesce(unix_micros(c.occurred_at), s.first_us) >= s.from_us
        and coalesce(unix_micros(c.occurred_at), s.first_us) < s.until_us
left join {{ref "int_context_steps"}} as o on o.source = c.source and o.event_id = c.event_id
left join {{ref "int_caveman_rules"}} as r on r.event_id = c.event_id
where
    c.source = 'claude' and (c.scope = 'main' or r.rule_tokens is not null)
    and ({{in_source "'claude'"}} or {{in_source "'caveman'"}})
    and {{in_period "c.occurred_at"}} and {{in_model "c.model"}} and {{in_project "c.project"}}
