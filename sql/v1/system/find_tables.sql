-- The tables that DuckDB's parser finds in .Query. is_parsed is false unless every statement is a select.
-- may_read_any_table is true if the query inspects the catalog or computes a table's name.
with parsed as (select json_serialize_sql({{.Query}}) as tree)

select
    not cast(tree ->> 'error' as boolean) as is_parsed,
    json_extract_string(tree, '$..table_name') as table_names,
    list_has_any(json_extract_string(tree, '$..show_type'), ['SHOW_SPECIAL', 'SHOW_FROM'])
    or list_contains(list_transform(json_extract_string(tree, '$..schema_name'), lambda name: lower(name)), 'information_schema')
    or list_has_any(
        list_concat(json_extract_string(tree, '$..function_name'), table_names),
        ['query', 'query_table', 'duckdb_views', 'duckdb_tables', 'duckdb_columns', 'pragma_table_info']
    ) as may_read_any_table
from parsed
