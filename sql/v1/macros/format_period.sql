/*
description = "The label of the day, ISO week or month that contains a date, such as 2026-12-28, 2026-W53 or 2026-12."
parameters = ["date", "kind"]
*/
strftime({{.date}}, case {{.kind}} when 'day' then '%Y-%m-%d' when 'week' then '%G-W%V' else '%Y-%m' end)
