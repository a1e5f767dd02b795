/*
description = "Failing rows: price periods that overlap the next one, or leave a gap before it."
grain = "one row per failure"
*/
select model, provider, valid_from, valid_to, next_from
from (
    select *, lead(valid_from) over (partition by model, provider order by valid_from nulls first) as next_from
    from {{ref "prices"}}
)
where valid_to is distinct from next_from
