/*
description = """
Which parts of the main agent's request changed since the previous measurement of the same harness and variant on the same
machine? A measurement has rows only if both have components."""
grain = "one row per changed part (measurement_id, component, name)"
key = ["measurement_id", "component", "name"]
inherits = ["prefix_sizes", "prefix_components"]

[columns]
chars = "The part's size; 0 if it was removed."
previous_chars = "Its size in the previous measurement; 0 if it is new."
change_chars = "chars minus previous_chars."
*/
with measurements as (
    select m.*
    from {{ref "prefix_sizes"}} as m
    inner join {{ref "prefix_sizes"}} as previous on previous.measurement_id = m.previous_measurement_id
    where m.breakdown_id is not null and previous.breakdown_id is not null
),

compared as (
    select
        m.measurement_id, m."user", m.harness, m.variant, m.is_latest, c.component, c.name,
        cast(sum(if(c.measurement_id = m.measurement_id, c.chars, 0)) as bigint) as chars,
        cast(sum(if(c.measurement_id = m.measurement_id, 0, c.chars)) as bigint) as previous_chars
    from measurements as m
    inner join {{ref "prefix_components"}} as c on c.measurement_id in (m.measurement_id, m.previous_measurement_id)
    where c.agent_type is null
    group by all
)

select *, chars - previous_chars as change_chars
from compared
where chars <> previous_chars
