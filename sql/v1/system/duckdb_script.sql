{{- /* Materialized models stay views, so that they follow the lake. The script may be run again on a database. */ -}}
set global TimeZone = {{.TimeZone}};

{{include "prelude/duckdb" nil}}
-- Placeholders with the views' columns. The statements after them replace each one.
{{range .Views}}{{if .IsDerived -}}
create or replace view {{identifier .Name}} as
select {{range $index, $column := .Columns}}{{if $index}}, {{end}}cast(null as {{.FormatType}}) as {{identifier .Name}}{{end}};
{{end}}{{end}}
{{range .Views}}{{$view := identifier .Name}}
{{if .Glob -}}
{{- /* DuckDB rejects a glob without files, so the script looks for one when it is run. */ -}}
set variable {{identifier (print "has_" .Name)}} = exists (from glob({{.Glob}}));
create or replace view {{$view}} as
from query(if(getvariable({{print "has_" .Name}}), {{print .Query}}, {{print .EmptyQuery}}));
{{else if .IsTable -}}
create or replace table {{$view}} as
{{.Query}}
;
{{else -}}
create or replace view {{$view}} as
{{range $index, $inlined := .ListInlinedViews -}}
{{if $index}}, {{else}}with {{end}}{{identifier .Name}} as {{if not .IsMaterialized}}not {{end}}materialized (
{{.Query}}
)
{{end -}}
from (
{{.Query}}
);
{{end -}}
{{if not .IsTable}}comment on view {{$view}} is {{.Comment}};
{{range .Columns}}{{if .Comment}}comment on column {{$view}}.{{identifier .Name}} is {{.Comment}};
{{end}}{{end}}{{end}}{{end}}
