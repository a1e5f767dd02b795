/*
description = "Whether the column mode is known, and is not a mode that lasts for one prompt and does other work."
*/
mode not in ('commit', 'review', 'compress')
