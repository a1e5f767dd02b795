/*
description = """
How large is the request that each harness sends before the user has typed anything? Sizes are in characters, and null
where nothing was measured. A row with is_floor is a lower bound, and is not comparable with a real configuration."""
grain = "one row per harness per measurement (measurement_id)"
key = ["measurement_id"]
inherits = ["prefix_measurements"]
materialized = true

[columns]
measured_at = "The time of the measurement."
is_floor = "True if the user's own plugins and settings were excluded."
is_latest = "True for the newest successful measurement of a harness and variant on a machine, or else its newest attempt."
prefix_chars = "system_chars plus tools_chars."
tokens = "The size of the complete request in tokens."
token_basis = "exact if the provider counted the tokens, or est if they are total_chars divided by chars_per_token."
chars_per_token = "The ratio of an estimate."
trials_ok = "The number of successful trials."
all_chars = "total_chars of each successful trial."
min_chars = "The minimum of all_chars."
max_chars = "The maximum of all_chars."
manifest = "Whether the pack's files match its manifest: verified, incomplete or mismatch."
previous_measurement_id = "The previous successful measurement of the same harness and variant on the same machine."
previous_measured_at = "The time of that measurement."
previous_harness_version = "The client's version in that measurement."
previous_model = "The model in that measurement."
change_chars = "total_chars minus that of the previous measurement."
*/
with sized as (
    select
        m.* replace (coalesce(m.chars_per_token, s.prefix_chars_per_token) as chars_per_token),
        cast(cast(m.trial_chars as json) as bigint[]) as all_chars
    from {{ref "prefix_measurements"}} as m
    cross join {{ref "assumptions"}} as s
)

select
    measurement_id, occurred_at as measured_at, host, "user", harness, harness_version, status, variant,
    variant <> 'real config' as is_floor,
    row_number() over (partition by "user", host, harness, variant order by status = 'ok' desc, occurred_at desc) = 1 as is_latest,
    protocol, seq, pick_rule, model, body_bytes, total_chars, system_chars, messages_chars, tools_count, tools_chars,
    mcp_tools_count, mcp_tools_chars,
    system_chars + tools_chars as prefix_chars,
    coalesce(counted_tokens, cast(floor(total_chars / chars_per_token + 0.5) as bigint)) as tokens,
    case when counted_tokens is not null then 'exact' when total_chars is not null then 'est' end as token_basis,
    case when token_basis = 'est' then chars_per_token end as chars_per_token,
    trial, trials, len(all_chars) as trials_ok, all_chars, list_min(all_chars) as min_chars, list_max(all_chars) as max_chars,
    skipped_captures, sizes_from, reported_total_chars,
    case
        when manifest_changed > 0 then 'mismatch'
        when manifest_missing > 0 then 'incomplete'
        when manifest_changed = 0 then 'verified'
    end as manifest,
    tool_list_id, breakdown_id,
    case when status = 'ok' then lag(measurement_id) over history end as previous_measurement_id,
    case when status = 'ok' then lag(occurred_at) over history end as previous_measured_at,
    case when status = 'ok' then lag(harness_version) over history end as previous_harness_version,
    case when status = 'ok' then lag(model) over history end as previous_model,
    total_chars - lag(total_chars) over history as change_chars
from sized
window history as (partition by "user", host, harness, variant, status order by occurred_at)
