/*
description = "The lines of data/rtk_quotas.csv, as text."
grain = "one row per line"
key = ["line"]
materialized = true
*/
{{include "system/read_seed" (csv "rtk_quotas")}}
