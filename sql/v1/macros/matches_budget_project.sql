/*
description = "Whether the project of a budget, as configured, selects a project or a logged directory."
parameters = ["budget_project", "project"]
*/
case
    {{- range scope.Budgets}}{{if .Project}}{{$selection := select_projects .Project}}
    when {{$.budget_project}} = {{.Project}} then {{matches_project $.project (literal $selection.Pattern) (literal $selection.Members)}}
    {{- end}}{{end}}
    when {{.budget_project}} is null then true
end
