-- How many keys of a table does each set of exports have in common? A file's name begins with its export's owner.
with copies as not materialized (
    select {{identifier .KeyName}} as id, split_part(parse_filename(filename), '-', 1) as owner
    from {{include "system/read_files" .}}
),

repeated_hashes as (select hash(id) as id_hash from copies group by all having count(*) > 1),

repeated as (
    select list_sort(list(owner)) as owners
    from copies
    where hash(id) in (select id_hash from repeated_hashes)
    group by id
    having count(*) > 1
)

select owners, count(*) as key_count from repeated group by owners order by owners
