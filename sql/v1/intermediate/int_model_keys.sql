/*
description = "Which names in the logs refer to the same model?"
grain = "one row per logged_model, including null"
key = ["logged_model"]
*/
select distinct logged_model, model_key
from {{ref "model_prices"}}
