{{- /* The view lake_TABLE. A key that several of a team's exports contain is read once. */ -}}
{{if or .HasRetractions scope.Users}}select * from (
{{end -}}
{{if not .Paths -}}
{{include "system/empty_table" .}}
{{- else if not .HasOverlaps -}}
select {{identifiers .ColumnNames}}, {{parse_source "filename"}} as source
from {{include "system/read_files" .}}
{{- else -}}
select {{identifiers .ColumnNames}}, {{parse_source "filename"}} as source
from {{include "system/read_files" .}}
left join {{ref "system/repeated_keys" .}} as repeated using ({{identifier .KeyName}})
where repeated.{{identifier .KeyName}} is null or winning_file = hash(filename)
union all
select {{identifiers .ColumnNames}}, source from {{ref "system/merged_rows" .}}
{{- end}}
{{- if or .HasRetractions scope.Users}}
) as stored
where {{include "system/is_visible" .}}
{{- end}}
