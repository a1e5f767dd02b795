/*
description = "The hour of an instant, counted from the Unix epoch."
parameters = ["instant"]
*/
unix_micros({{.instant}}) // 3600000000
