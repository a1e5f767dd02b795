/*
description = "Which tokens entered each call's prompt? The entries of a call add up to its new_tokens, and have its columns."
grain = "one row per logged text, kind of retained output, or remainder"

[columns]
is_prefix = "True if the entry belongs to the prefix, which stays for the whole thread."
*/
with calls as (
    select
        *,
        -- A client that retains only part of the output drops the reasoning first.
        previous_output_tokens - previous_reasoning_tokens as visible_tokens,
        least(1, retained_output_tokens / nullif(visible_tokens, 0)) as visible_fraction
    from {{ref "int_context_calls"}}
),

entries as (
    select *, size_bytes * tokens_per_byte as tokens
    from {{ref "int_context_calls"}}
    inner join {{ref "int_context_arrivals"}} using (thread, call_index)
    union all by name
    select
        *, 'assistant_output' as component,
        case name
            when 'prose' then previous_prose_tokens * visible_fraction
            when 'tool_input' then previous_tool_input_tokens * visible_fraction
            when 'reasoning' then retained_output_tokens - visible_tokens
            else if(previous_prose_tokens is null, visible_tokens * visible_fraction, 0)
        end as tokens
    from calls
    cross join (values ('prose'), ('tool_input'), ('reasoning'), (null)) as kinds (name)
    union all by name
    select
        *,
        case when is_compacted then 'compaction_summary' when remainder_reason is null then 'prefix' else 'unattributed' end as component,
        case when not is_compacted then remainder_reason end as name,
        if(is_reset, new_tokens, remainder_tokens) as tokens
    from {{ref "int_context_calls"}}
)

select
    * exclude (visible_tokens, visible_fraction),
    call_index = 1 and component not in ('user_prompts', 'tool_results', 'unattributed') as is_prefix
from entries
where tokens > 1e-6 -- excludes rounding errors
