-- Settings and functions that make Spark behave like DuckDB.
set spark.sql.ansi.enabled = true;
set spark.sql.ansi.doubleQuotedIdentifiers = true;

create or replace temporary function starts_with(whole string, prefix string) returns boolean
return startswith(whole, prefix);

create or replace temporary function array_to_string(items array<string>, separator string) returns string
return case when size(items) > 0 then array_join(items, separator) end;

-- Spark's hash functions skip null arguments, so to_json encodes the position of each null.
create or replace temporary function hash_kind(a string, b string, c string, d string, e string, flag boolean) returns bigint
return xxhash64(to_json(array(a, b, c, d, e)), flag);

create or replace temporary function session_key(source string, id string) returns bigint
return xxhash64(source, id);

create or replace temporary function local_day(instant timestamp) returns date
return cast(instant as date);
