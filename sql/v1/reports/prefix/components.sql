-- The main agent's request by component, in the latest measurements.
select measurement_id, "user", harness, variant, component, cast(sum(chars) as bigint) as chars
from {{ref "prefix_components"}}
where is_latest and agent_type is null
group by all
order by harness, variant, measurement_id, chars desc, component
