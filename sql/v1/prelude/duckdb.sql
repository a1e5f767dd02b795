-- Macros for the functions that differ between DuckDB and Spark. The views use Spark's names.
create or replace macro unix_micros(instant) as epoch_us(instant);
create or replace macro timestamp_micros(micros) as make_timestamptz(cast(micros as bigint));
create or replace macro unix_date(day) as day - date '1970-01-01';
-- A 64-bit key for five texts and a flag, which distinguishes a null from any text and from a null in another argument.
create or replace macro hash_kind(a, b, c, d, e, flag) as hash(a, b, c, d, e, flag);
create or replace macro session_key(source, id) as hash(source, id);
-- The day in the session's time zone.
create or replace macro local_day(instant) as cast(instant as date);
