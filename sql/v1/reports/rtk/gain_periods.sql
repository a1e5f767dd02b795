select g.*, r.saved_tokens as recent_saved_tokens
from {{ref "gain"}} as g
inner join {{ref "gain_recent"}} as r on r.period_kind = g.period_kind and r.period_start is not distinct from g.period_start
order by g.period_start
