select {{compute_spend_metrics}} from {{ref "explain/calls_with_price_group" .}} having count(*) > 0
