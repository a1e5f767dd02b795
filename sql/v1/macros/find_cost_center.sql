/*
description = "The name of the first configured cost center that lists a user or matches a project; null if there is none."
parameters = ["user", "project"]
*/
case
    {{- range scope.CostCenters}}
    when {{$.user}} in ({{.Users}}){{if .Projects}}{{with select_projects .Projects}} or {{matches_project $.project (literal .Pattern) (literal .Members)}}{{end}}{{end}} then {{.Name}}
    {{- end}}
    when false then cast(null as string)
end
