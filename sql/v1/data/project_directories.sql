/*
description = "Which project does each directory belong to? It follows from the table directories, the paths and the config's rules."
grain = "one row per user and directory that the lake names"
key = ["user", "directory"]
materialized = true

[columns]
user = "The owner's name, in an export; otherwise null."
directory = "The directory, as logged."
project = "The repository that contains it, as a path or a name; the directory itself if none is known."
repository = "The project's remote, such as github.com/acme/shop, or else the name of its directory."
*/
{{include "system/read_seed" (seed "project_directories")}}
