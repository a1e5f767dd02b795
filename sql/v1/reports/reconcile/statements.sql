-- What limits the comparison, and the workspaces and keys that can be chosen.
select
    (select coalesce(bool_or(lacks_selection), false) from {{ref "int_statement_days"}}) as lacks_selection,
    coalesce(bool_or(has_more_pages and covers_until = last_until), false) as lacks_pages,
    list_sort(list(distinct workspace) filter (workspace is not null)) as workspaces,
    list_sort(list(distinct api_key) filter (api_key is not null)) as keys
from (select *, max(covers_until) over (partition by provider, kind) as last_until from {{ref "statement_lines"}})
