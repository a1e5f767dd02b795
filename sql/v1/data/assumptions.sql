/*
description = "The view settings without the clock. The results of a query that reads this one instead can be cached."
grain = "one row"
materialized = true
*/
{{include "system/read_seed" (seed "settings")}}
