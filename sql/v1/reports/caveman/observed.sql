-- The first row is the effect that the summary quotes, if it decides the verdict.
select * from {{ref "overhead_observed"}} order by decides_verdict desc, on_responses desc, model_name
