/*
description = "The prompt sizes at which a price row's rates change. The steps of a row cover all sizes, beginning with its base rates."
grain = "one row per step of each price row that has a long_context_threshold"
key = ["price_origin", "price_line", "long_context_threshold"]
inherits = ["prices"]
materialized = true

[columns]
long_context_threshold = "The step applies to prompts of more than this many tokens; null for the base rates."
next_threshold = "The step applies to prompts of at most this many tokens; null for the last step."
long_input_multiplier = "The multiplier on the input and cache rates."
long_output_multiplier = "The multiplier on the output rate."
*/
{{include "system/read_seed" (seed "price_steps")}}
