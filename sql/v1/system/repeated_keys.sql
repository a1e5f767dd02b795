/*
description = """
The keys of a table that several exports contain. Usually one copy wins every merge group, and winning_file
identifies its file. Otherwise winning_file is null, and system/merged_rows assembles the row."""
materialized = true
*/
{{$key := identifier .KeyName}}{{$files := include "system/read_files" . -}}
select {{$key}}, case when list_unique(winners) = 1 then winners[1] end as winning_file
from (
    select {{$key}}, [{{range .MergeGroups}}arg_min(hash(filename), {{include "system/sort_key" .}}), {{end}}] as winners
    from {{$files}}
    where hash({{$key}}) in (select hash({{$key}}) from {{$files}} group by all having count(*) > 1)
    group by {{$key}}
)
