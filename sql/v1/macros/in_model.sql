/*
description = "Whether the scope selects a model, named as it was logged."
parameters = ["model"]
*/
{{if scope.Models}}{{.model}} in ({{scope.Models}}){{else}}true{{end}}
