/*
description = """
The hours since the Unix epoch that the half-open interval from since to until overlaps, one per row. Joining on the hour
avoids comparing every call with every interval."""
parameters = ["since", "until"]
*/
unnest(range({{compute_hour .since}}, (unix_micros({{.until}}) - 1) // 3600000000 + 1))
