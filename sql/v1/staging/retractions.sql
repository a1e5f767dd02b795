/*
description = "Which keys did a corrected parser replace? A row with such a key is never stored again."
grain = "one row per retracted key"
key = ["source", "retracted_id"]
inherits = ["lake_retractions"]
*/
select * from {{ref "lake_retractions"}} where {{in_source "source"}}
