select fact, value, record_id, file, line from {{ref "audit_facts"}} where value is not null
