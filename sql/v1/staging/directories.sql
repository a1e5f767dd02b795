/*
description = "What did Git's metadata and the logs say about each directory? project_directories has the result."
grain = "one row per observation (observation_id)"
key = ["source", "observation_id"]
inherits = ["lake_directories"]
*/
select * from {{ref "lake_directories"}} where {{in_source "source"}}
