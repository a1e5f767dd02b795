/*
description = """
The fraction by which the text that cost reducible_usd must have shrunk to pay for rules that cost overhead_usd. The
names of both columns start with prefix."""
parameters = ["prefix"]
*/
sum({{.prefix}}overhead_usd) filter ({{.prefix}}reducible_usd is not null)
/ nullif(sum({{.prefix}}overhead_usd + {{.prefix}}reducible_usd), 0)
