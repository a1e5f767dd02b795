package schema

import (
	"reflect"
	"slices"
	"strings"
)

// ExportPolicy is the treatment of a column in an export. No policy exports arbitrary text by
// default: a text column declares a vocabulary or a safe form, and other values become pseudonyms.
type ExportPolicy string

// The values of the tag share that apply to every value of a column.
const (
	ExportPlain   ExportPolicy = "plain"   // exported unchanged; not valid for text
	ExportSecret  ExportPolicy = "secret"  // always pseudonymized; the default for text, keys and hashes
	ExportPath    ExportPolicy = "path"    // pseudonymized component by component
	ExportProject ExportPolicy = "project" // the name or remote of a repository
	ExportBranch  ExportPolicy = "branch"
	ExportHost    ExportPolicy = "host"
	ExportUser    ExportPolicy = "user" // set to the exporter's name
	// ExportRekey is for a key derived from a path or a command, which would allow a
	// dictionary attack on that value. An export derives another from the values that it reveals.
	ExportRekey ExportPolicy = "rekey"
)

// The values of the tag share that name a safe form.
const (
	ExportID      ExportPolicy = "id"      // a generated identifier, such as a UUID or hexadecimal digits
	ExportVersion ExportPolicy = "version" // a version number
	ExportCounts  ExportPolicy = "counts"  // a JSON array of integers, or an object of integers by caveman mode
)

// The values of the tag share that name a vocabulary.
const (
	// ExportEnum is the policy of a column with the tag enum, which lists its vocabulary.
	// A cell may hold several values, joined by commas.
	ExportEnum     ExportPolicy = "enum"
	ExportModel    ExportPolicy = "model"
	ExportProvider ExportPolicy = "provider"
	ExportTool     ExportPolicy = "tool"
	ExportServer   ExportPolicy = "server" // an MCP server
	ExportSkill    ExportPolicy = "skill"
	ExportAgent    ExportPolicy = "agent"   // a type of subagent or auxiliary call
	ExportContext  ExportPolicy = "context" // a tool, server, skill, agent, command, instruction file or hook event
	ExportCommand  ExportPolicy = "command" // a program, a subcommand or a command outline
	ExportMode     ExportPolicy = "mode"    // a caveman mode
	ExportMessage  ExportPolicy = "message" // the words of error messages and of table and column names
)

var validExportPolicies = map[Kind][]ExportPolicy{
	Key: {ExportPlain, ExportSecret, ExportRekey},
	Text: {
		ExportSecret, ExportPath, ExportProject, ExportBranch, ExportHost, ExportUser, ExportID, ExportVersion, ExportCounts,
		ExportEnum, ExportModel, ExportProvider, ExportTool, ExportServer, ExportSkill, ExportAgent,
		ExportContext, ExportCommand, ExportMode, ExportMessage,
	},
	OptInt: {ExportPlain, ExportSecret},
}

// parseExportPolicy returns the policy that tag declares for c, and the values of its enum tag.
// A text, key or hash column whose policy is absent or invalid gets ExportSecret.
func parseExportPolicy(c *Column, tag reflect.StructTag) (policy ExportPolicy, enumValues []string) {
	policy = ExportPolicy(tag.Get("share"))
	switch {
	case c.Kind == Text && tag.Get("enum") != "":
		return ExportEnum, strings.Split(tag.Get("enum"), ",")
	case slices.Contains(validExportPolicies[c.Kind], policy):
		return policy, nil
	case c.Kind == Text || c.Kind == Key || strings.Contains(c.Name, "hash"):
		return ExportSecret, nil
	default:
		return ExportPlain, nil
	}
}
