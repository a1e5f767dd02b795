-- What the compressed memory files save at each session's start; no row without any.
select count(*) as files, cast(round(sum(saved_tokens)) as bigint) as saved_tokens
from {{ref "caveman_memory"}}
having count(*) > 0
