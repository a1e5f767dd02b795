/*
description = """
Which rows of your prices file name neither a model of the built-in table nor a model in the lake? Such a row has no
effect, usually because its name is misspelled. Rows that a catalogue import wrote are excluded."""
grain = "one row per line of your prices file"
key = ["price_line"]
inherits = ["int_user_models"]
*/
select u.price_line, u.name
from {{ref "int_user_models"}} as u
where u.model not in (select model_key from {{ref "model_prices"}})
