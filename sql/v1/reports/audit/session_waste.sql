select large_results_usd, repeated_reads_usd, idle_gaps_usd, avoidable_usd from {{ref "waste_by_session"}}
