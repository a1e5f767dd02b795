/*
description = "Whether the scope selects a session."
parameters = ["session_id"]
*/
{{if scope.SessionID}}{{.session_id}} = {{scope.SessionID}}{{else}}true{{end}}
