-- DuckDB reads one JSON text many times faster than it plans a list of values.
select unnest(r) from (select unnest(from_json({{.JSON}}, {{.Structure}})) as r)
