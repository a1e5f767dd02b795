/*
description = "Whether the call whose alias is call was refused before any output, in a category that is not billed."
parameters = ["call"]
*/
(
    coalesce({{.call}}.is_refusal, false) and {{.call}}.output_tokens = 0
    and coalesce({{.call}}.refusal_category, '') not in ({{csvValues "billed_refusal_categories"}})
)
