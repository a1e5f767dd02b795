-- Every observation from which projects are derived. The parameter lists further views that have a column project.
-- Claude Code logs the branch HEAD outside a repository.
select distinct
    "user", project as directory, null as root, null as remote, 0 as unix_micro,
    coalesce(first_branch <> 'HEAD' and started_at = min(started_at) over (partition by "user", session_id), false) as has_branch
from (
    select "user", session_id, project, min(occurred_at) as started_at, arg_min_null(git_branch, occurred_at) as first_branch
    from {{ref "lake_usage_events"}}
    where project is not null
    group by all
)
union all
select "user", directory, root, remote, coalesce(epoch_us(occurred_at), 0), false from {{ref "lake_directories"}}
{{- range .}}
union all
select distinct "user", project, null, null, 0, false from {{ref .}} where project is not null
{{- end}}
