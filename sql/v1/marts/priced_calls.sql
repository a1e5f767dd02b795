/*
description = "What did each logged call cost? It ignores a report's filters, for the views that need a complete session."
grain = "one row per call (event_id), with the columns of spend"
key = ["source", "event_id"]
inherits = ["lake_usage_events", "price_calls"]
*/
with calls as (
    select *, false as is_remainder, false as mixes_models from {{ref "lake_usage_events"}}
)

select * from ({{price_calls "calls" (ref "model_prices")}})
