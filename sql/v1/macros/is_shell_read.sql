/*
description = """
Whether a row of tool_calls is a shell command that prints a file. The outline omits the flag -i of sed, so a call of sed
is a read only if its result is longer than a client's status text."""
*/
coalesce(
    regexp_matches(command_segments, '(^|; )(env )?(rtk )?(cat|head|tail|nl|bat|sed|read _)( _)?(;|$)')
    and (program <> 'sed' or result_bytes > 200),
    false
)
