/*
description = "A number that distinguishes a session's main thread and each of its subagents."
*/
hash(source, session_id, scope, agent_id)
