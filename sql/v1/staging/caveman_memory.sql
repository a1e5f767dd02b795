/*
description = "Which memory files has caveman made smaller? Tokens are estimated at four bytes each."
grain = "one row per (user, host, file), in its latest observed state"
key = ["user", "host", "file"]
inherits = ["lake_caveman_memory"]

[columns]
saved_tokens = "The bytes saved, divided by four."
*/
select
    *,
    (original_bytes - current_bytes) / 4 as saved_tokens
from {{ref "lake_caveman_memory"}}
qualify
    row_number() over (partition by "user", host, file order by occurred_at desc, pair_id) = 1
    and current_bytes < original_bytes
