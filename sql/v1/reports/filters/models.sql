-- The logged names that the model name .Name selects.
-- A complete name does not select a longer one: claude-opus-5 does not select claude-opus-5-5.
with known as (select coalesce((select model from {{ref "price_names"}} where name = {{.Name}}), {{.Name}}) as requested_model)

select logged_model
from {{ref "int_model_keys"}} cross join known
where case
    when requested_model in (select model from {{ref "price_names"}} union all select model_key from {{ref "int_model_keys"}})
        then model_key = requested_model
    else contains(lower(logged_model), requested_model) or contains(model_key, requested_model)
end
