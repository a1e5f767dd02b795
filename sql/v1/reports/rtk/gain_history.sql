select
    occurred_at as timestamp, rtk_cmd, saved_tokens as saved, run_pct as pct, capped_saved,
    -- rtk's markers for a large, a medium and a small saving.
    case when run_pct >= 70 then '▲' when run_pct >= 30 then '■' else '•' end as marker
from {{ref "gain_runs"}}
order by occurred_at desc, run_id
limit {{.Limit}}
