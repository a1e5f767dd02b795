/*
description = "Whether the scope selects a source."
parameters = ["source"]
*/
{{if scope.Sources}}{{.source}} in ({{scope.Sources}}){{else}}true{{end}}
