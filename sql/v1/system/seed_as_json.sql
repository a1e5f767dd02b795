select cast(to_json(coalesce(list(r), [])) as varchar) as json from {{ref .Name}} as r
