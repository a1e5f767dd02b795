/*
description = """
How did Swob's attempts to make a session resumable end? It describes the attempts that were made, not how many sessions
could be resumed."""
grain = "one row per (outcome, failure_code); all_attempts and success_pct are over all rows"
key = ["outcome", "failure_code"]
inherits = ["resume_attempts"]

[columns]
attempts = "The attempts with this outcome."
all_attempts = "The attempts in all rows."
success_pct = "The share of all attempts that succeeded."
*/
select
    outcome,
    failure_code,
    count(*) as attempts,
    cast(sum(count(*)) over () as bigint) as all_attempts,
    1e2 * sum(sum(case when succeeded then 1 else 0 end)) over () / sum(count(*)) over () as success_pct
from {{ref "resume_attempts"}}
group by outcome, failure_code
