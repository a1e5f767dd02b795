/*
description = "The names that a logged model can match: those of the price tables, their aliases, and the config's model_aliases."
grain = "one row per name"
key = ["name"]
materialized = true

[columns]
name = "A name or alias, in lowercase."
model = "The model's name in the price table."
maker = "The company that makes the model."
providers = "The providers that have a price for the model; null if it has none."
default_provider = "The provider whose price applies if the logged provider has none. It is usually the maker."
target = "The decorated name that model_aliases maps this name to; otherwise null."
is_fast = "True if target selects fast mode."
*/
{{include "system/read_seed" (seed "price_names")}}
