select {{range .Columns}}cast(null as {{type .Kind.SQLType}}) as {{identifier .Name}}, {{end}}cast(null as varchar) as source where false
