{{- /* The stored columns of a table's files, and filename. Hive partitioning would also turn a directory above the lake, such as host=laptop, into a column. */ -}}
{{if .HasAllColumns -}}
read_parquet([{{.Paths}}], hive_partitioning = false)
{{- else -}}
{{- /* This opens every footer, and is needed only until the next ingest adds the newer columns. */ -}}
(
    select *, filename from read_parquet([{{.Paths}}], hive_partitioning = false, union_by_name = true)
    union all by name
    {{include "system/empty_table" .}}
)
{{- end}}
