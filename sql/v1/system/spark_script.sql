{{include "prelude/spark" nil}}

set time zone {{.TimeZone}};
{{range .Views}}{{$files := identifier (print .Name "_files")}}
{{if .Path -}}
-- With the columns given, a file that was written before one was added reads it as null.
create or replace temporary view {{$files}} ({{range $index, $column := .Columns}}{{if $index}}, {{end}}{{identifier .Name}} {{type .Type}}{{end}})
-- Without ignoreInvalidPartitionPaths, Spark rejects partitions below several members' subdirectories.
using parquet options (path {{.Path}}{{with .BasePath}}, basePath {{.}}, ignoreInvalidPartitionPaths true{{end}});
{{else if .WorkDirectory -}}
-- Caching would keep the view's plan, and Spark takes minutes to optimize spend with all of those in it.
insert overwrite directory {{.WorkDirectory}} using parquet
select * from (
{{.Query}}
);
create or replace temporary view {{$files}} using parquet options (path {{.WorkDirectory}});
{{end -}}
create or replace temporary view {{identifier .Name}} ({{range $index, $column := .Columns}}{{if $index}},{{end}}
    {{identifier .Name}} comment {{.Comment}}{{end}}
) comment {{.Comment}} as
{{if .Path -}}
select {{identifiers .Table.ColumnNames}}, source
from {{if .Table.HasOverlaps}}(
    select
        {{identifier .Table.KeyName}}, source,
        {{- range $index, $group := .Table.MergeGroups}}{{range .Columns}}
        first_value({{identifier .Name}}) over {{identifier (print "group_" $index)}} as {{identifier .Name}},
        {{- end}}{{end}}
        row_number() over group_0 as copy_number
    from {{$files}}
    window {{$key := identifier .Table.KeyName}}{{range $index, $group := .Table.MergeGroups}}{{if $index}},{{end}}
        {{identifier (print "group_" $index)}} as (partition by {{$key}} order by
        {{- range $index, $term := .Order}}{{if $index}},{{end}} {{identifier .Column}}{{if .IsDescending}} desc{{end}} nulls last{{end}})
    {{- end}}
){{else}}{{$files}}{{end}} as stored
where {{if .Table.HasOverlaps}}copy_number = 1{{else}}true{{end}} and {{include "system/is_visible" .Table}};
{{else if .WorkDirectory -}}
select * from {{$files}};
{{else if .JSON -}}
select inline(from_json({{.JSON}}, {{.RowType}}, map('mode', 'failfast')));
{{else -}}
{{.Query}}
;
{{end}}{{end}}
