/*
description = "Whether a project or a logged directory is in the result of select_projects, whose fields are pattern and members."
parameters = ["project", "pattern", "members"]
*/
({{.project}} in ({{.members}}) or regexp_extract({{.project}}, {{.pattern}}, 0) <> '')
