/*
description = "Whether an instant lies in the half-open interval from since to until."
parameters = ["instant", "since", "until"]
*/
({{.instant}} >= {{.since}} and {{.instant}} < {{.until}})
