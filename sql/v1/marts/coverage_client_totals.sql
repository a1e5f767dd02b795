/*
description = """
How much of what the clients counted is in their logs? A session with a snapshot in the period counts entirely, whatever
the period."""
grain = "one row per source that logs totals"
key = ["source"]
inherits = ["compare_client_totals"]
portable = true
*/
{{compare_client_totals (ref "int_client_total_runs")}}
