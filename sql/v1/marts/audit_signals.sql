/*
description = """
Which records of a main thread suggest frustration, or repeated work? Experimental: a signal proves nothing.
times is the length of a loop or the reads of a file, whose first call is the record given."""
grain = "one row per (source, session_id, signal, step)"
key = ["source", "session_id", "signal", "step"]
inherits = ["audit_events"]
materialized = true

[columns]
signal = "rapid-correction, keyword, repeated-instruction, interruption, repeated-edit, repeated-read or stuck-loop."
family = "frustration, anti-pattern or loop."
times = "The calls of a loop or the reads of a file; otherwise 1."
detail = "The keyword's class, or the tool."
severity = "low, medium or high for a loop; otherwise null."
*/
with prompts as (
    select
        source, session_id, step, keyword_class,
        repeats_previous and text_length > r.repeated_length as is_repeated,
        text_length < r.rapid_length as is_short,
        is_short and epoch_ms(occurred_at) - lag(epoch_ms(occurred_at), 1) over prompt_order < r.rapid_ms
        and lag(text_length < r.rapid_length) over prompt_order
        and lag(epoch_ms(occurred_at), 1) over prompt_order - lag(epoch_ms(occurred_at), 2) over prompt_order < r.rapid_ms as is_rapid
    from {{ref "audit_events"}}
    cross join {{ref "audit_rules"}} as r
    where kind = 'prompt'
    window prompt_order as (partition by source, session_id order by step)
),

tools as (
    select
        source, session_id, step, tool_name, tool_class, path_hash, input_hash, is_error,
        coalesce(cast(path_hash as string), command_segments) as target,
        epoch_ms(occurred_at) - lag(epoch_ms(occurred_at)) over tool_order as gap_ms,
        lag(case when tool_class = 'edit' then path_hash end ignore nulls) over tool_order as last_edited
    from {{ref "audit_events"}}
    where kind = 'tool'
    window tool_order as (partition by source, session_id order by step)
),

-- Polling repeats its input by design, and the tools that poll have the class other.
repetitions as (
    select
        source, session_id, step,
        tool_name = lag(tool_name) over call_order and (
            input_hash = lag(input_hash) over call_order and tool_class <> 'other' and not coalesce(contains(target, 'sleep'), false)
            or is_error and lag(is_error) over call_order and target is not distinct from lag(target) over call_order
        ) as is_repetition
    from tools
    cross join {{ref "audit_rules"}} as r
    where gap_ms is null or gap_ms >= r.parallel_ms
    window call_order as (partition by source, session_id order by step)
),

runs as (
    select source, session_id, step, sum(if(is_repetition, 0, 1)) over (partition by source, session_id order by step) as run
    from repetitions
),

candidates as (
    select
        source, session_id, step, 1 as times,
        unnest([
            case when is_rapid then 'rapid-correction' end,
            case when keyword_class is not null then 'keyword' end,
            case when is_repeated then 'repeated-instruction' end
        ]) as signal
    from prompts
    union all
    select source, session_id, step, 1, 'interruption' from {{ref "audit_events"}} where kind = 'interruption'
    union all
    select source, session_id, step, 1, 'repeated-edit' from tools where tool_class = 'edit' and path_hash = last_edited
    union all
    select source, session_id, min(step), count(*), 'repeated-read'
    from tools
    where tool_class = 'read' and path_hash is not null
    group by source, session_id, path_hash
    union all
    select source, session_id, min(step), count(*), 'stuck-loop'
    from runs
    group by source, session_id, run
)

select
    source, session_id, step, signal,
    case when signal in ('repeated-read', 'repeated-edit') then 'anti-pattern' when signal = 'stuck-loop' then 'loop' else 'frustration' end
        as family,
    times,
    case when signal = 'keyword' then e.keyword_class else e.tool_name end as detail,
    case
        when signal <> 'stuck-loop' then null
        when times >= r.high_loop_calls then 'high'
        when times >= r.medium_loop_calls then 'medium'
        else 'low'
    end as severity,
    e.record_id, e.file, e.line
from candidates
inner join {{ref "audit_events"}} as e using (source, session_id, step)
inner join (select source, session_id, value as turns from {{ref "audit_facts"}} where fact = 'turns') using (source, session_id)
cross join {{ref "audit_rules"}} as r
where case signal
    when 'repeated-read' then times > greatest(r.tolerated_reads, floor(turns / r.turns_per_tolerated_read))
    when 'stuck-loop' then times >= r.loop_calls
    else signal is not null
end
