/*
description = "Names a run as rtk does, but without arguments."

[columns]
rtk_cmd = "The program, its known subcommand, and how rtk handled it."
*/
concat_ws(' ', 'rtk', program, subcommand, case when handling <> 'filtered' then '(' || handling || ')' end)
