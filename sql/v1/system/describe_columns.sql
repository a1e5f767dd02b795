-- The columns of the empty temporary tables that stand in for the views being described.
select table_name, column_name, lower(replace(data_type, 'TIMESTAMP WITH TIME ZONE', 'timestamptz'))
from duckdb_columns()
where database_name = 'temp'
order by column_index
