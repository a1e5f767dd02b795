select * from {{ref "gain_by_command"}} order by rtk_cmd
