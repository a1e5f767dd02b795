/*
description = "Whether the column mode names a caveman mode that has an assumed ratio."
*/
mode in ('full', 'caveman')
