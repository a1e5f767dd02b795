/*
description = "The date of an instant in UTC, whatever the report's time zone."
parameters = ["instant"]
*/
(date '1970-01-01' + cast(floor(unix_micros({{.instant}}) / 864e8) as int))
