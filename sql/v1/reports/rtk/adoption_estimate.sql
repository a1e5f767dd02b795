select * from {{ref "adoption_estimate"}}
