/*
description = "Failing rows: sessions whose estimated waste is negative, or more than their calls cost."
grain = "one row per failure"
*/
select source, session_id, avoidable_usd, logged_cost_usd
from {{ref "waste_by_session"}}
where avoidable_usd < 0 or avoidable_usd > coalesce(logged_cost_usd, 0) + 1e-9
