/*
description = """
The part of a priced call's cost_usd that paid for its prompt. It is null without a list price, because a logged amount
alone does not separate the prompt from the output."""
*/
(input_usd + cache_write_usd + cache_read_usd) * case when list_cost_usd > 0 then cost_usd / list_cost_usd when list_cost_usd = 0 then 0 end
