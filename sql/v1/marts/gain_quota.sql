/*
description = """
How do the savings compare with a plan's monthly quota? The quotas are rtk's estimates. rtk's own figure is the quota_pct
of the null month, which divides the whole history by one month's quota."""
grain = "one row per (tier, month), and per tier one with a null month for all of the history"
key = ["tier", "month"]
inherits = ["gain"]
portable = true

[columns]
tier = "The plan: pro, 5x or 20x."
monthly_tokens = "rtk's estimate of the plan's quota."
month = "The month, such as 2026-09; null for the whole history."
quota_pct = "saved_tokens as a percentage of the quota."
capped_quota_pct = "capped_saved as a percentage of the quota; null for the whole history."
*/
select
    tier,
    cast(monthly_tokens as bigint) as monthly_tokens,
    label as month,
    saved_tokens,
    capped_saved,
    1e2 * saved_tokens / cast(monthly_tokens as bigint) as quota_pct,
    case when period_kind = 'month' then 1e2 * capped_saved / cast(monthly_tokens as bigint) end as capped_quota_pct
from {{ref "gain"}}
cross join {{ref "data_rtk_quotas"}}
where period_kind in ('month', 'total')
