/*
description = "A month is named as in 2026-09, and a week by its Monday."
*/
substr(cast(period_start as string), 1, case when period_kind = 'month' then 7 else 10 end)
