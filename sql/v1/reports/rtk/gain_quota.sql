select * from {{ref "gain_quota"}} where tier = {{.Tier}} order by month nulls last
