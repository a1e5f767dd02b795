select client_tokens, logged_tokens from {{ref "int_client_total_differences"}} where total_id = {{.EventID}}
