select kind, turn, context_tokens, growth_tokens, file, line from {{ref "audit_context"}} order by step
