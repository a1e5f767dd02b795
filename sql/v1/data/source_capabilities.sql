/*
description = "What can each source's logs show? Each adapter declares its row."
grain = "one row per source"
key = ["source"]
materialized = true
*/
{{include "system/read_seed" (seed "source_capabilities")}}
