/*
description = "Whether the scope selects a project, or the project of a logged directory."
parameters = ["project"]
*/
{{if scope.Projects}}{{with select_projects scope.Projects}}{{matches_project $.project (literal .Pattern) (literal .Members)}}{{end}}{{else}}true{{end}}
