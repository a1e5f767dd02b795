/*
description = """
Which spending could have been avoided? cost_usd is an estimate of part of the spend, never an addition to it, and no
dollar is in two rows. Under a period filter, only the results and calls within the period count."""
grain = "one row per large result, repeated read, or cache rewritten after an idle gap"
inherits = ["tool_calls"]
materialized = true

[columns]
occurred_at = "When the result arrived, or the pause ended."
kind = "large-result, repeated-read or idle-gap."
tool_name = "The tool whose result it was; null for an idle gap."
command = "The programs of a shell call, with their known subcommands. A chain names all of them."
tokens = "The size of the result, or of the cache that was written again."
calls = "The calls that paid for those tokens needlessly."
cost_usd = "What that cost; null without a price."
*/
with tools as (
    select
        source, tool_call_id, tool_class, result_at, result_bytes, is_error, path_hash, file, line,
        {{identify_thread}} as thread,
        tool_class = 'read' and path_hash is not null or {{is_shell_read}} as is_read,
        coalesce(path_hash, input_hash) as target,
        -- A command names no path, so any edit may have changed the file that it prints.
        if(path_hash is null, sum(if(tool_class = 'edit', 1, 0)) over (partition by thread order by result_at, line), 0) as edit_count
    from {{ref "tool_calls"}}
    where result_at is not null
),

candidates as (
    select
        *,
        case when is_read and not is_error and target is not null then hash(result_bytes, edit_count) end as content_key,
        case when content_key = lag(content_key) over by_target then lag(tool_call_id) over by_target end as previous_read_id,
        result_bytes >= r.large_result_bytes as is_large
    from tools
    cross join {{ref "audit_rules"}} as r
    window by_target as (partition by thread, target order by result_at, line)
    qualify is_large or previous_read_id is not null
),

results as materialized (
    select
        p.source, p.session_id, p.agent_id, p.project, p.thread, p.segment, p.call_index, p.tool_call_id, p.tool_name,
        p.tokens, p.entry_usd, p.reread_count, p.reread_usd, c.conversation_scale, c.old_token_usd is not null as has_price,
        case when p.kind = 'command' then p.name end as command
    from {{ref "int_context_parts"}} as p
    inner join {{ref "int_context_calls"}} as c on c.thread = p.thread and c.call_index = p.call_index
    where p.tool_call_id is not null
),

idle_gaps as materialized (
    select
        b.source, b.session_id, b.agent_id, b.project, b.occurred_at, b.lost_tokens, b.file, b.line, c.thread, c.segment, c.call_index,
        c.context_tokens - c.new_tokens as old_tokens,
        case when b.cost_usd is not null then greatest(0, least(b.cost_usd, c.old_token_usd * old_tokens)) end as gap_usd,
        -- The attribution spreads a rewrite over all older tokens. This suffix sum takes it out of the results again.
        sum(c.conversation_scale * gap_usd / greatest(1, old_tokens)) over (
            partition by c.thread, c.segment order by c.call_index desc rows unbounded preceding
        ) as later_token_usd
    from {{ref "cache_breaks"}} as b
    inner join {{ref "int_context_calls"}} as c on c.source = b.source and c.event_id = b.event_id
    where b.cause = 'ttl_expiry'
),

estimates as (
    select
        r.*, t.tool_class, t.result_at, t.result_bytes, t.file, t.line, t.is_large,
        -- The earlier copy counts as present until a compaction, or until the conversation has shrunk by half.
        coalesce(earlier.segment = r.segment and 2 * r.conversation_scale >= earlier.conversation_scale, false) as is_repeat
    from candidates as t
    inner join results as r on r.source = t.source and r.tool_call_id = t.tool_call_id
    left join results as earlier on earlier.source = t.source and earlier.tool_call_id = t.previous_read_id
)

-- A large result had to be sent once. A repeated read did not.
select
    e.source, e.session_id, e.agent_id, e.project, e.result_at as occurred_at,
    if(is_repeat, 'repeated-read', 'large-result') as kind,
    e.tool_name, e.tool_class, e.command,
    cast(e.tokens as bigint) as tokens,
    e.reread_count + cast(is_repeat as integer) as calls,
    case when has_price then
        greatest(0, reread_usd - coalesce(e.tokens * later_token_usd / e.conversation_scale, 0)) + if(is_repeat, entry_usd, 0)
    end as cost_usd,
    e.file, e.line, e.result_bytes
from estimates as e
asof left join idle_gaps as g on g.thread = e.thread and g.segment = e.segment and g.call_index > e.call_index
where is_repeat or is_large and reread_count > 0
union all by name
select source, session_id, agent_id, project, occurred_at, 'idle-gap' as kind, lost_tokens as tokens, 1 as calls, gap_usd as cost_usd, file, line
from idle_gaps
