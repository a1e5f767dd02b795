/*
description = """
How much of the prompts came from the cache, and what did that save? saved_usd is against sending every token uncached,
less what writing cost extra; null without a price. Auxiliary calls known only from a total are excluded, since it does not
say what was cached."""
grain = "one row per (day, model_name, is_untrusted)"
key = ["day", "model_name", "is_untrusted"]
inherits = ["spend"]

[columns]
is_untrusted = "True if the client found that the gateway misreports its cache use."
unlogged_tokens = "The input that only the clients' totals show."
priced_tokens = "The input whose price for a cache read is known."
saved_usd = "What the cache saved against sending every token uncached; null without a price."
*/
select
    s.day, s.week, s.month, s.model_name,
    u.session_id is not null as is_untrusted,
    min(coalesce(s.maker, s.provider, case when s.model_key like 'claude-%' then 'anthropic' end)) as provider,
    sum(s.calls) as calls,
    sum(s.prompt_tokens) as prompt_tokens,
    sum(s.prompt_tokens * (1 - s.calls)) as unlogged_tokens,
    sum(s.cache_read_tokens) as cache_read_tokens,
    sum(s.cache_write_tokens) as cache_write_tokens,
    sum(s.prompt_tokens) filter (s.cache_read_rate is not null) as priced_tokens,
    sum(s.cache_saved_usd) filter (s.cache_read_rate is not null) as saved_usd
from {{ref "spend"}} as s
left join {{ref "int_untrusted_sessions"}} as u on u.source = s.source and u.session_id = s.session_id
where s.prompt_tokens > 0 and (s.calls > 0 or s.scope = 'unlogged')
group by all
