create_sort_key({{range $index, $term := .Order}}{{if $index}}, {{end}}{{identifier .Column}}, '{{if .IsDescending}}desc{{else}}asc{{end}} nulls last'{{end}})
