/*
description = """
Which pull requests did a session link before and after each span of its time? The spans of a session cover all time, and
exclude their start. A link that several exports contain counts once."""
grain = "one row per span between consecutive links of a session"
key = ["source", "session_id", "after_us"]
materialized = true
*/
with links as (
    select
        source, session_id, unix_micros(min(occurred_at)) as linked_us, min(git_branch) as git_branch,
        coalesce(repository, '') || '#' || cast(number as string) as pull_request
    from {{ref "lake_pull_requests"}}
    where occurred_at is not null
    group by source, session_id, repository, number
),

boundaries as (
    select * from links
    union all
    select distinct source, session_id, 9000000000000000000, null, null from links
),

spans as (
    select
        source, session_id, lag(linked_us, 1, 0) over by_time as after_us, linked_us as until_us,
        lag(pull_request) over by_time as previous_pull_request, lag(git_branch) over by_time as previous_branch,
        pull_request as next_pull_request, git_branch as next_branch
    from boundaries
    window by_time as (partition by source, session_id order by linked_us, pull_request)
)

select * from spans where after_us < until_us
