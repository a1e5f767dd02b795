select {{compute_spend_metrics}} from {{ref "spend"}} having count(*) > 0
