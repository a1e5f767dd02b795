/*
description = "Whether an instant lies in the scope's period. The bounds are constants, so DuckDB can skip files."
parameters = ["instant"]
*/
(true
{{- if not scope.Since.IsZero}} and {{.instant}} >= {{scope.Since}}{{end}}
{{- if not scope.Until.IsZero}} and {{.instant}} < {{scope.Until}}{{end}})
