select * from {{ref "limit_windows"}} order by resets_at, window_minutes, source, limit_name, user
