-- The output that rtk removed and the agent fetched later; null if none was logged.
select cast(sum(output_tokens) as bigint) as tokens from {{ref "rtk_recalls"}}
