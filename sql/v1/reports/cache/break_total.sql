select {{compute_break_totals}} from {{ref "cache_breaks"}}
