/*
description = "Which named parts did a measured request contain? A report's filters do not apply. prefix_components joins them to their measurement."
grain = "one row per part (part_id)"
key = ["part_id"]
inherits = ["lake_prefix_parts"]
*/
select * from {{ref "lake_prefix_parts"}}
