/*
description = "Failing rows: a count of shell calls that joining rtk's rules and decisions has changed."
grain = "one row per failure"
*/
select
    (select count(*) from {{ref "tool_calls"}} where tool_class = 'shell') as logged,
    (select count(*) from {{ref "adoption_calls"}}) as classified
where logged <> classified
