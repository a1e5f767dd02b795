select * from {{ref "waste_by_session"}} where avoidable_usd > 0 order by avoidable_usd desc, session_id
