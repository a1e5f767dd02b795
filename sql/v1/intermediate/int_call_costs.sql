/*
description = "What did each selected call cost? It holds the few columns of priced_calls that the audit reads twice."
grain = "one row per logged call"
key = ["source", "event_id"]
materialized = true

[columns]
output_usd = "The part of cost_usd that paid for the output; null without a list price."
*/
select
    source, event_id, session_id, occurred_at, billing_tokens, covered_tokens, output_tokens, cost_usd, file, line,
    output_usd * cost_usd / nullif(list_cost_usd, 0) as output_usd
from {{ref "priced_calls"}}
where {{is_selected}}
