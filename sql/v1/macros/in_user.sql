/*
description = "Whether the scope selects a user. The views lake_TABLE apply it, so that it holds for every other view."
parameters = ["user"]
*/
{{if scope.Users}}{{.user}} in ({{scope.Users}}){{else}}true{{end}}
