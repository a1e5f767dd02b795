/*
description = "Whether the row of budgets that has the alias budget applies to the source and the user of the row that has the alias spend."
parameters = ["budget", "spend"]
*/
({{.budget}}.source is null or {{.budget}}.source = {{.spend}}.source) and ({{.budget}}."user" is null or {{.budget}}."user" = {{.spend}}."user")
