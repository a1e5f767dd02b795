/*
description = "The rows of a relation of the lake, with the project in place of the logged directory."
parameters = ["rows"]
inherits = ["project_directories"]

[columns]
project = "The repository that contains working_directory, as a path or a name; working_directory itself if none is known."
working_directory = "The directory in which the session or command ran, as logged."
*/
(
    select r.* exclude (project), coalesce(d.project, r.project) as project, r.project as working_directory, d.repository
    from {{.rows}} as r
    left join {{ref "project_directories"}} as d on d.directory = r.project and d."user" is not distinct from r."user"
)
