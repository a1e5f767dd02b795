/*
description = """
Compares each scenario with the baseline, per thread. priced is the result of price_calls for alter_calls. A call without
a list price on either side is not compared, and counts as unchanged. The rows of scenario_id 0 give the baseline."""
parameters = ["priced"]
*/
with costs as materialized (
    select
        event_id.scenario_id as scenario_id, event_id.event_id as call_id, source, session_id, agent_id,
        count(*) filter (event_id.is_compaction) as compaction_count,
        sum(list_cost_usd) as list_usd,
        -- A model without a rate for its cache bills those tokens as input.
        sum(input_rate * (
            if(cache_read_rate is null, cache_read_tokens, 0) + if(cache_write_5m_rate is null, cache_write_tokens, 0)
        )) as unrated_usd
    from {{.priced}}
    group by all
)

select
    s.scenario_id, s.source, s.session_id, s.agent_id,
    count(*) as call_count,
    count(*) - count(b.list_usd + s.list_usd) as unpriced_call_count,
    count(*) filter (abs(b.list_usd - s.list_usd) > 1e-12) as changed_call_count,
    sum(s.compaction_count) filter (b.list_usd + s.list_usd is not null) as compaction_count,
    sum(b.list_usd) as baseline_usd,
    sum(b.list_usd + coalesce(b.unrated_usd, 0) - s.list_usd - coalesce(s.unrated_usd, 0)) as saved_usd
from costs as s
inner join costs as b on b.call_id = s.call_id and b.source = s.source and b.scenario_id = 0
group by all
