{{- /* Whether a row of the relation aliased stored belongs in the view lake_TABLE. One member's old export can contain
a row that another's has retracted. A retraction applies whoever exported it. */ -}}
{{if eq .Name "retractions"}}true{{else}}{{in_user "stored.\"user\""}}{{end}}
{{- if .HasRetractions}}
and not exists (
    select 1 from {{ref "lake_retractions"}} as r
    where r.retracted_id = stored.{{identifier .KeyName}} and r.source = stored.source
)
{{- end}}
