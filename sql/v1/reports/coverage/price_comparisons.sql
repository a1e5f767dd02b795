select * from {{ref "price_comparisons"}} order by abs(our_usd - client_usd) desc, source, model, basis
