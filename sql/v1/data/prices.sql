/*
description = "Which price applies to a model at a given time? Your prices file overrides the built-in table."
grain = "one row per model, provider and period; the periods of a model and provider cover all time"
key = ["model", "provider", "valid_from"]
materialized = true

[columns]
model = "The model's name in the price table."
provider = "The provider that the price is for."
valid_from = "When the price took effect; null if it always applied."
valid_to = "When the price ended; null if it has not."
price_provider = "The provider of the price row: the maker, if the provider has no row of its own."
price_origin = "list for the built-in price table, or user for your prices file; null if no price row applies."
price_line = "The line of the price row in that file."
input = "USD per million tokens of uncached input."
cache_read = "USD per million tokens read from cache."
cache_write_5m = "USD per million tokens written to the five-minute cache."
cache_write_1h = "USD per million tokens written to the one-hour cache."
output = "USD per million tokens of output."
long_context_threshold = "The prompt size, in tokens, above which the first long-context step applies. price_steps has all the steps."
long_input_multiplier = "The first long-context step's multiplier on the input and cache rates."
long_output_multiplier = "The first long-context step's multiplier on the output rate."
fast_multiplier = "The multiplier for fast mode or the priority tier."
batch_multiplier = "The multiplier for the batch tier."
flex_multiplier = "The multiplier for the flex tier."
ultrafast_multiplier = "The multiplier for the ultrafast tier."
us_region_multiplier = "The multiplier for inference that is restricted to the US."
bedrock_region_multiplier = "The multiplier for Bedrock's regional routes."
peak_hours_multiplier = "The multiplier for peak hours."
peak_utc_hours = "The UTC hours in which peak_hours_multiplier applies."
peak_utc_weekdays = "The UTC weekdays on which peak_hours_multiplier applies. Monday is 1."
web_search_per_1000 = "USD per thousand searches."
*/
{{include "system/read_seed" (seed "prices")}}
