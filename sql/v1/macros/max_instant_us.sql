/*
description = "An instant in Unix microseconds that is later than every call, and is still a valid timestamp."
*/
253402300799000000
