/*
description = """
A weight that divides a known cost among the calls of a model without a price. The factors are the usual ratios of list
prices: 1 for input, 0.1 for cache reads, 1.25 for cache writes and 5 for output. They are scaled to integers."""
parameters = ["input", "cache_read", "cache_write", "output"]
*/
(20 * {{.input}} + 2 * {{.cache_read}} + 25 * {{.cache_write}} + 100 * {{.output}})
