/*
description = "The lines of data/price_modifiers.csv, as text."
grain = "one row per line"
key = ["line"]
materialized = true
*/
{{include "system/read_seed" (csv "price_modifiers")}}
