/*
description = """
What was billed without being logged, such as compaction, side questions and searches? Each amount is dated by the
snapshot that first revealed it, so closed weeks do not change. The remainder of a model without a price, or of a total
over all models, costs what is left of the client's total after the logged calls. If a client totals its side calls
separately, their remainder has the scope auxiliary. Use spend for the rows that a report's filters select."""
grain = "one row per snapshot and model that revealed new usage, with the columns of spend"
key = ["source", "event_id"]
inherits = ["priced_calls"]
*/
select * from {{ref "int_spend"}} where calls = 0
