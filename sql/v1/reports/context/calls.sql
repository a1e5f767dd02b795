select count(*) as calls, cast(coalesce(sum(prompt_tokens) filter (prompt_usd is null), 0) as bigint) as unpriced_tokens
from {{ref "int_context_steps"}}
where is_selected
