-- The named parts that come from the user's configuration. prefix/tools lists the tool schemas.
select measurement_id, "user", harness, variant, component, name, chars
from {{ref "prefix_components"}}
where
    is_latest and agent_type is null and is_floor is not true and name is not null
    and component in ('skills', 'instruction_files', 'tool_listings', 'hook_context')
order by chars desc, measurement_id, component, name
