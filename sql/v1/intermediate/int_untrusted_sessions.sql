/*
description = """
Which sessions went through a gateway that the client found to misreport its cache use? The latest verdict applies to
all of a gateway's sessions."""
grain = "one row per (source, session_id)"
key = ["source", "session_id"]
*/
select distinct t.source, coalesce(r.session_id, t.session_id) as session_id
from {{ref "lake_client_totals"}} as t
inner join {{ref "channel_verdicts"}} as v on v.source = t.source and v.endpoint_host = t.endpoint_host
left join {{ref "lake_session_runs"}} as r on r.source = t.source and r.logged_session_id = t.session_id
where v.verdict = 'untrusted'
