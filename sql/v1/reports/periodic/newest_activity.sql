select max(occurred_at) as at
from (select occurred_at from {{ref "usage_events"}} union all select occurred_at from {{ref "client_totals"}})
