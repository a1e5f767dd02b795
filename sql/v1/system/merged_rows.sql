/*
description = "The repeated keys of a table whose merge groups are won by different exports, each assembled from the winners."
materialized = true
*/
{{$key := identifier .KeyName -}}
select
    {{$key}},
    {{- range .MergeGroups}}{{$order := include "system/sort_key" .}}{{range .Columns}}
    arg_min_null({{identifier .Name}}, {{$order}}) as {{identifier .Name}},
    {{- end}}{{end}}
    min({{parse_source "filename"}}) as source
from {{include "system/read_files" .}}
where {{$key}} in (select {{$key}} from {{ref "system/repeated_keys" .}} where winning_file is null)
group by {{$key}}
