/*
description = "The value of the partition key source in the path of a lake file."
parameters = ["path"]
*/
substr(parse_path({{.path}})[-3], length('source=') + 1)
