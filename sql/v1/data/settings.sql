/*
description = "The assumptions that the views use."
grain = "one row"
materialized = true

[columns]
now = "When the report or the script was made."
time_zone = "The zone of days, weeks and months."
sql_version = "The version of the views."
prices_date = "When the built-in prices were last checked."
prefer_logged_cost = "True if a client's own amount comes before the price table."
output_cap_tokens = "The size at which the agent cuts a command's output off."
caveman_ratio = "The fraction of prose that caveman is assumed to remove."
caveman_overhead_tokens = "The input that caveman's rules are assumed to add to a response, where their size is not logged."
prefix_chars_per_token = "Characters per token, for a measurement that names no ratio."
*/
select * from ({{include "system/read_seed" (seed "clock")}}) cross join {{ref "assumptions"}}
