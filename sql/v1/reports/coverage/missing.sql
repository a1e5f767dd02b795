select * from {{ref "coverage_missing"}} order by uncovered_tokens desc, missing_reason, model, provider, modifier, first_at
