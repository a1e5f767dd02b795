// Package pi reads the session files of the pi coding agent.
//
// A fork repeats its parent's entries unchanged, so the provider's response id
// identifies a call. An entry id alone does not: it has only 32 bits, and version 1
// files gain entry ids when they are next opened. All branches of a session's tree
// are read, because abandoned branches were billed too.
package pi

import (
	"context"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
)

// Name is the source's name.
const Name = "pi"

// Adapter implements source.Adapter.
type Adapter struct{}

func (Adapter) Describe() source.Descriptor {
	return source.Descriptor{
		Name: Name, Version: 3,
		HasModelCalls: true, HasEvents: true, HasTranscript: true, HasResponseTime: true,
		Limitations: "Runs with --no-session, and the summary calls of older clients, are not logged.",
	}
}

// ListRoots always includes the default directory, because logs can predate a setting.
func (Adapter) ListRoots(env source.Env) []source.Root {
	agentDir := env.ResolvePath("PI_CODING_AGENT_DIR", ".pi", "agent")
	var settings struct {
		SessionDir string `json:"sessionDir"`
	}
	// pi also uses its defaults if the settings file is missing or invalid.
	_ = source.Decode(source.ReadSidecarFile(filepath.Join(agentDir, "settings.json")), &settings)
	roots := []source.Root{{Path: filepath.Join(agentDir, "sessions")}, {Path: env.JoinHome(".pi", "agent", "sessions")}}
	for _, dir := range []string{env.Getenv("PI_CODING_AGENT_SESSION_DIR"), settings.SessionDir} {
		if path, ok := env.ResolveConfiguredPath(dir); ok {
			roots = append(roots, source.Root{Path: path})
		}
	}
	return roots
}

func (Adapter) MatchesFileName(name string) bool { return source.IsJSONL(name) }

// Extensions store a subagent's session below a directory that is named after its caller's file.
var callerDirPattern = regexp.MustCompile(`/\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z_([^/]+)`)

func (Adapter) ListInputs(trees []source.Tree) []source.Input {
	var inputs []source.Input
	subagentFiles := map[string][]source.File{} // by the caller's session id
	for _, file := range source.ListFiles(trees) {
		dir := filepath.ToSlash(filepath.Dir(file.Path))
		if strings.Contains(dir+"/", "/subagent-artifacts/") {
			continue // transcripts that an extension derives from the sessions
		}
		var callerID string
		if match := callerDirPattern.FindStringSubmatch(dir); match != nil {
			callerID = match[1]
			subagentFiles[callerID] = append(subagentFiles[callerID], file)
		}
		read := func(ctx context.Context, file source.File, checkpoint []byte, out *source.Sink) ([]byte, error) {
			id := parseSessionID(file.Path)
			totals := sync.OnceValue(func() []tokenTotal { return sumSessionFiles(ctx, subagentFiles[id]) })
			return jsonl.NewReader(func(source.File) jsonl.Parser {
				parser := NewParser(&piDialect, id, callerID)
				parser.listSubagentTotals = totals
				return parser
			})(ctx, file, checkpoint, out)
		}
		inputs = append(inputs, source.Input{File: file, Read: read})
	}
	for i := range inputs {
		if fileCount := len(subagentFiles[parseSessionID(inputs[i].Path)]); fileCount > 0 {
			inputs[i].DependencyKey = strconv.Itoa(fileCount)
		}
	}
	return inputs
}

// parseSessionID parses <time>_<session id>.jsonl. path can come from another operating system.
func parseSessionID(path string) string {
	name := path[strings.LastIndexAny(path, `/\`)+1:]
	return strings.TrimSuffix(source.TrimCompressionSuffix(name[strings.Index(name, "_")+1:]), ".jsonl")
}
