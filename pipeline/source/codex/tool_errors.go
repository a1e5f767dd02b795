package codex

import (
	"bytes"
	"regexp"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

var errorPrefixPattern = regexp.MustCompile(`^"(?:Script failed|apply_patch verification failed|patch rejected|` +
	`(?:exec command )?rejected by user|aborted|failed to |failed in sandbox|unsupported call|\w+ failed)`)

// detectToolError reads the header or trailer that the client adds to a tool's output, and returns null
// if it has no status. output is a JSON string, so a newline is a backslash followed by an n.
func detectToolError(output source.Raw) schema.Opt[bool] {
	const maxHeaderBytes = 160
	header, trailer := output[:min(len(output), maxHeaderBytes)], output[max(len(output)-maxHeaderBytes, 0):]
	var exitCode []byte
	switch {
	case bytes.HasPrefix(header, []byte(`"Exit code: `)):
		exitCode = header[len(`"Exit code: `):]
	case bytes.HasPrefix(header, []byte(`"{`)):
		_, exitCode, _ = bytes.Cut(trailer, []byte(`\"metadata\":{\"exit_code\":`))
	case bytes.HasPrefix(header, []byte(`"Chunk ID: `)), bytes.HasPrefix(header, []byte(`"Wall time: `)):
		// After the third line, the phrase is part of the command's output.
		if before, after, _ := bytes.Cut(header, []byte(`\nProcess exited with code `)); bytes.Count(before, []byte(`\n`)) < 2 {
			exitCode = after
		}
	case errorPrefixPattern.Match(header):
		return schema.Some(true)
	}
	if digits := bytes.TrimPrefix(exitCode, []byte("-")); len(digits) > 0 && '0' <= digits[0] && digits[0] <= '9' {
		return schema.Some(digits[0] != '0')
	}
	return schema.Opt[bool]{}
}
