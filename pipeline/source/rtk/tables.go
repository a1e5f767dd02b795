package rtk

import (
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/shell"
	"github.com/tokenlake/tokenlake/pipeline/source/claude"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

// table is one of rtk's tables. Each also has a timestamp column.
type table struct {
	name            string
	requiredColumns []string
	optionalColumns []string // read as null if the rtk version lacks them
	keyColumns      []string // the key derivation, which must never change
	newRecord       func(id schema.ID, r *row) schema.Record
}

var tables = []*table{commands, parseFailures, hookDecisions, recallEvents}

var commands = &table{
	name:            "commands",
	requiredColumns: []string{"original_cmd", "rtk_cmd", "input_tokens", "output_tokens"},
	optionalColumns: []string{"saved_tokens", "exec_time_ms", "project_path", "invocation_id"},
	keyColumns:      []string{"timestamp", "original_cmd", "rtk_cmd", "input_tokens", "output_tokens"},
	newRecord: func(id schema.ID, r *row) schema.Record {
		handling, program, subcommand := parseLabel(r.getText("rtk_cmd"))
		return &schema.RTKRun{
			ID: id, OccurredAt: r.parseTime(), Project: r.getText("project_path"),
			Program: program, Subcommand: subcommand, Handling: handling,
			InputTokens: r.parseCount("input_tokens"), OutputTokens: r.parseCount("output_tokens"),
			LoggedSavedTokens: r.getOptionalInt("saved_tokens"), ExecTimeMS: r.getOptionalInt("exec_time_ms"),
			InvocationID: r.getText("invocation_id"),
		}
	},
}

var parseFailures = &table{
	name:            "parse_failures",
	requiredColumns: []string{"raw_command"},
	optionalColumns: []string{"fallback_succeeded", "project_path"},
	keyColumns:      []string{"timestamp", "raw_command"},
	newRecord: func(id schema.ID, r *row) schema.Record {
		program, subcommand := shell.ParseUnquoted(r.getText("raw_command"))
		return &schema.RTKFailure{
			ID: id, OccurredAt: r.parseTime(), Project: r.getText("project_path"), Program: program, Subcommand: subcommand,
			Recovered: r.getOptionalInt("fallback_succeeded").Value == 1,
		}
	},
}

var hookDecisions = &table{
	name:            "hook_decisions",
	requiredColumns: []string{"tool_use_id", "decision"},
	optionalColumns: []string{"session_id", "project_path", "raw_cmd", "rtk_version"},
	keyColumns:      []string{"timestamp", "tool_use_id"},
	newRecord: func(id schema.ID, r *row) schema.Record {
		return &schema.RTKDecision{
			ID: id, OccurredAt: r.parseTime(), SessionID: r.getText("session_id"), Project: r.getText("project_path"),
			ToolCallID: schema.NewToolCallID(claude.Name, r.getText("tool_use_id")).String(),
			Command:    shell.Outline(r.getText("raw_cmd")),
			Decision:   r.getText("decision"), RTKVersion: r.getText("rtk_version"),
		}
	},
}

var recallEvents = &table{
	name:            "recall_events",
	requiredColumns: []string{"event_id", "emitted_bytes", "output_tokens"},
	optionalColumns: []string{"project_path", "source_invocation_id"},
	keyColumns:      []string{"event_id"},
	newRecord: func(id schema.ID, r *row) schema.Record {
		return &schema.RTKRecall{
			ID: id, OccurredAt: r.parseTime(), Project: r.getText("project_path"), InvocationID: r.getText("source_invocation_id"),
			EmittedBytes: r.parseCount("emitted_bytes"), OutputTokens: r.parseCount("output_tokens"),
		}
	},
}

var unfilteredLabels = []struct{ prefix, handling string }{
	{"rtk:passthrough", "passthrough"},
	{"rtk fallback:", "fallback"},
	{"rtk proxy ", "proxy"},
	{"rtk bypass ", "bypass"},
}

// parseLabel returns how rtk handled a run, and its program. The label
// "rtk posthook TOOL FORMAT" marks the result of a tool other than the shell.
func parseLabel(label string) (handling, program, subcommand string) {
	if rest, ok := strings.CutPrefix(label, "rtk posthook "); ok {
		toolName, _, _ := strings.Cut(rest, " ")
		return "posthook", transcript.SanitizeToolName(toolName), ""
	}
	handling, line := splitLabel(label)
	program, subcommand = shell.ParseUnquoted(line)
	return handling, program, subcommand
}

// splitLabel returns how rtk handled a run, and the command line in its label.
func splitLabel(label string) (handling, line string) {
	for _, unfiltered := range unfilteredLabels {
		if line, ok := strings.CutPrefix(label+" ", unfiltered.prefix); ok {
			return unfiltered.handling, strings.TrimSpace(line)
		}
	}
	if strings.HasPrefix(label, "rtk") { // also with a tag, as in "rtk:toml make"
		_, label, _ = strings.Cut(label, " ")
	}
	if line, ok := strings.CutSuffix(label, " (passthrough)"); ok {
		return "passthrough", line
	}
	return "filtered", label
}
