-- The storage version is one that DuckDB 1.5 reads.
attach {{.Path}} as snapshot (storage_version 'v1.4.0');
create table snapshot.snapshot_info as
select now as created_at, time_zone, sql_version, prices_date from {{ref "settings"}};
comment on table snapshot.snapshot_info is 'When this database was written, and with which versions. Its tables do not follow the lake.';
{{range .Views}}{{$table := identifier .Name}}
create table snapshot.{{$table}} as from {{ref .Name}};
comment on table snapshot.{{$table}} is {{.Comment}};
{{range .Columns}}{{if .Comment}}comment on column snapshot.{{$table}}.{{identifier .Name}} is {{.Comment}};
{{end}}{{end}}{{end}}
detach snapshot;
