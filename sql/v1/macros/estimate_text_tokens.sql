/*
description = "The tokens of a text whose size in bytes is all that is known. The ratio is typical of a first call."
parameters = ["size_bytes"]
*/
({{.size_bytes}}) / 3.7
