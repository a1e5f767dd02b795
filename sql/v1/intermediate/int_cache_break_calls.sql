/*
description = """
Which calls missed the cache, by our own detection or by the client's log? A break that both saw is one row. One that
only the client logged has no session, and its drop is used as its uncached input."""
grain = "one row per break (event_id), with the columns of usage_events"
key = ["source", "event_id"]
*/
with detected as (
    select * from {{ref "usage_events"}} inner join {{ref "int_cache_drops"}} using (event_id)
),

-- The log names no session, so its breaks are found by their counts and time.
matches as (
    select d.event_id, b.break_id, b.categories, b.verdict
    from detected as d
    inner join {{ref "lake_logged_breaks"}} as b
        on
            b.source = d.source
            and b.previous_cache_read_tokens = d.previous_cache_read_tokens
            and b.cache_read_tokens = d.cache_read_tokens
            and abs(epoch_us(b.occurred_at) - epoch_us(d.occurred_at)) <= 60e6
    qualify row_number() over (partition by d.event_id order by abs(epoch_us(b.occurred_at) - epoch_us(d.occurred_at)), b.break_id) = 1
)

select
    d.*, m.categories,
    case when m.break_id is null then 'usage' else 'both' end as found_in,
    coalesce(m.verdict = 'untrusted', false) or u.session_id is not null as is_untrusted
from detected as d
left join matches as m on m.event_id = d.event_id
left join {{ref "int_untrusted_sessions"}} as u on u.source = d.source and u.session_id = d.session_id
union all by name
select
    b.break_id as event_id, b.source, b.occurred_at, b.host, b.user, b.model, b.file, b.line, b.categories,
    b.previous_cache_read_tokens, b.cache_read_tokens, b.drop_tokens, b.drop_tokens as input_tokens,
    0 as cache_write_5m_tokens, 0 as cache_write_1h_tokens, 0 as cache_write_unknown_tokens,
    'client log' as found_in,
    coalesce('untrusted' in (b.verdict, v.verdict), false) as is_untrusted
from {{ref "logged_breaks"}} as b
anti join matches as m on m.break_id = b.break_id
left join {{ref "channel_verdicts"}} as v on v.source = b.source and v.endpoint_host = b.endpoint_host
