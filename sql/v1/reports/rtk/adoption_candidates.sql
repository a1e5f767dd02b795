select * from {{ref "adoption_candidates"}} order by estimated_saved_usd desc nulls last, output_bytes desc nulls last, command
