/*
description = "The lines of data/prices.csv, as text."
grain = "one row per line"
key = ["line"]
materialized = true
*/
{{include "system/read_seed" (csv "prices")}}
