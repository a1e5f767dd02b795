select {{compute_spend_metrics}} from {{ref "int_period_rollup"}} where day = {{.Today}} having count(*) > 0
