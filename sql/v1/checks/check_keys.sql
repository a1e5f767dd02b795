/*
description = "Failing rows: the keys that occur more than once in a model. Each model's header declares its key."
grain = "one row per model and repeated key"
*/
{{range $index, $model := models_with_key}}
{{if $index}}union all{{end}}
select {{.Name}} as model, cast(row({{identifiers .Key}}) as varchar) as key, count(*) as row_count
from {{ref .Name}}
group by {{identifiers .Key}}
having count(*) > 1
{{end}}
