select rule_version from {{ref "audit_rules"}}
