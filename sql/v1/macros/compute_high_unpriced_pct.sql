/*
description = "The share of billing_tokens that is unpriced, if it is high enough for a report to begin with a notice; otherwise null."
parameters = ["unpriced_tokens", "billing_tokens"]
*/
case when {{.unpriced_tokens}} > 0.05 * {{.billing_tokens}} then 1e2 * {{.unpriced_tokens}} / {{.billing_tokens}} end
