select * exclude (is_latest)
from {{ref "prefix_changes"}}
where is_latest
order by abs(change_chars) desc, harness, measurement_id, component, name
