/*
description = "The share of a group's billing tokens whose price is known; null without tokens."
*/
1e2 * sum(covered_tokens) / nullif(sum(billing_tokens), 0)
