select user, source, limit_name, window_minutes, used_pct, resets_at
from {{ref "int_limit_windows"}}
where is_active and used_pct is not null
-- A provider can reset a limit early. The window with the newest reading is then the current one.
qualify row_number() over (partition by user, source, limit_name, window_minutes order by last_reading_at desc) = 1
order by source, user, limit_name nulls first, window_minutes
