/*
description = "Which gateways does a client trust to report their cache use?"
grain = "one row per gateway (channel_id), with its latest verdict, whatever the period"
key = ["channel_id"]
inherits = ["lake_channel_verdicts"]
*/
select *
from {{ref "lake_channel_verdicts"}}
where {{in_source "source"}}
