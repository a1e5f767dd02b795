/*
description = "The rows that you wrote in your prices file for models without a built-in price."
grain = "one row per line"
key = ["price_line"]
materialized = true

[columns]
price_line = "The line in your prices file."
name = "The model's name on that line, in lowercase."
model = "The model_key that the name resolves to."
*/
{{include "system/read_seed" (seed "user_models")}}
