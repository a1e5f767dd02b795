/*
description = """
What did the clients log about the plans' usage limits? Codex logs a reading with every call, and Claude Code only when
a limit rejects a request. A limit belongs to the whole account, so filters on models and projects do not apply."""
grain = "one row per logged reading of a window (reading_id)"
key = ["reading_id"]
inherits = ["lake_rate_limits"]
*/
select *
from {{ref "lake_rate_limits"}}
where {{in_period "occurred_at"}} and {{in_source "source"}}
