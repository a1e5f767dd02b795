/*
description = """
Whether a client total that counts the calls between two instants may include a call in the scope's period. The
margin of one day is for subagents that kept running after the snapshot's time."""
parameters = ["counted_from", "counted_until"]
*/
(true
{{- if not scope.Since.IsZero}} and {{.counted_until}} + interval 1 day >= {{scope.Since}}{{end}}
{{- if not scope.Until.IsZero}} and {{.counted_from}} < {{scope.Until}}{{end}})
