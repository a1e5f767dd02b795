select * from {{ref "int_waste_causes"}} order by cost_usd desc nulls last, tokens desc, kind, tool_name, command
