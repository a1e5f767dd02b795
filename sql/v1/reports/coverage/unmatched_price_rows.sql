select * from {{ref "unmatched_price_rows"}} order by price_line
