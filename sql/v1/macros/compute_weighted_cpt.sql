/*
description = "The cost of one input token, from rows of sum_economics_spend."
*/
sum(cost_usd) / nullif(sum(priced_weighted_tokens), 0)
