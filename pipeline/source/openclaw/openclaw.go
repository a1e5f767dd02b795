// Package openclaw reads the transcripts of OpenClaw. Their entries have pi's format.
//
// Each agent's directory contains:
//
//	agent/openclaw-agent.sqlite           live and deleted sessions, and credentials
//	sessions/<id>.jsonl                   a session of an older client
//	sessions/<id>.jsonl.deleted.<suffix>  an archive, as is .jsonl.reset.<suffix>
//
// A session can be in all of them. The provider's response id identifies a call.
package openclaw

import (
	"bytes"
	"context"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/pipeline/source/pi"
	"github.com/tokenlake/tokenlake/pipeline/source/sqlite"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

const databaseName = "openclaw-agent.sqlite"

// Adapter implements source.Adapter.
type Adapter struct{}

func (Adapter) Describe() source.Descriptor {
	return source.Descriptor{
		Name: "openclaw", Version: 1,
		HasModelCalls: true, HasEvents: true, HasTranscript: true, HasResponseTime: true,
		Limitations: "Compaction calls are not logged, and a turn that runs through Codex shows only its last call.",
	}
}

func (Adapter) ListRoots(env source.Env) []source.Root {
	var roots []source.Root
	for _, stateDir := range []string{
		env.ResolvePath("OPENCLAW_STATE_DIR", ".openclaw"), filepath.Join(env.ResolvePath("OPENCLAW_HOME"), ".openclaw"),
		env.JoinHome(".openclaw"), env.JoinHome(".clawdbot"), env.JoinHome(".moltbot"),
	} {
		roots = append(roots, source.Root{Path: filepath.Join(stateDir, "agents")})
	}
	return roots
}

// MatchesDirectory implements source.DirectoryFilter. An agent's codex-home has the logs of another client.
func (Adapter) MatchesDirectory(path string) bool {
	return filepath.Base(path) != "codex-home" && filepath.Base(path) != "credentials"
}

var transcriptNamePattern = regexp.MustCompile(`\.jsonl(\.gz|\.zst|\.(deleted|reset)\..+)?$`)

// MatchesFileName excludes trajectories, whose token counts repeat the transcript's.
func (Adapter) MatchesFileName(name string) bool {
	return name == databaseName || transcriptNamePattern.MatchString(name) && !strings.Contains(name, ".trajectory.")
}

func (Adapter) ListInputs(trees []source.Tree) []source.Input {
	var inputs []source.Input
	callerLoaders := map[string]func(context.Context) callers{} // by the agent's directory
	for _, file := range source.ListFiles(trees) {
		if filepath.Ext(file.Path) == ".sqlite" {
			inputs = append(inputs, sqlite.NewInput(file, func(source.File) sqlite.Parser { return &database{} }))
			continue
		}
		agentDir := filepath.Dir(filepath.Dir(file.Path))
		if callerLoaders[agentDir] == nil {
			callerLoaders[agentDir] = newCallerLoader(filepath.Join(agentDir, "agent", databaseName))
		}
		loadCallers := callerLoaders[agentDir]
		read := func(ctx context.Context, file source.File, checkpoint []byte, out *source.Sink) ([]byte, error) {
			sessionID := parseSessionID(file.Path)
			callerID := loadCallers(ctx)[sessionID]
			return jsonl.NewReader(func(source.File) jsonl.Parser { return pi.NewParser(&dialect, sessionID, callerID) })(ctx, file, checkpoint, out)
		}
		inputs = append(inputs, source.Input{File: file, Read: read})
	}
	return inputs
}

var dialect = pi.Dialect{NewToolCall: newToolCall, ReportsFailure: hasFailureExitCode, ParseParentSession: parseSessionID}

var toolClasses = transcript.ToolClasses{
	"read": schema.ToolRead, "edit": schema.ToolEdit, "write": schema.ToolEdit, "apply_patch": schema.ToolEdit,
	"grep": schema.ToolSearch, "exec": schema.ToolShell, "bash": schema.ToolShell,
}

// newToolCall unwraps the call of a deferred tool.
func newToolCall(id schema.ID, attribution schema.Attribution, name string, arguments source.Raw) *schema.ToolCall {
	var deferred struct {
		Name      string     `json:"id"`
		Arguments source.Raw `json:"args"`
	}
	if name == "tool_call" && source.Decode(arguments, &deferred) == nil && deferred.Name != "" {
		name, arguments = deferred.Name, deferred.Arguments
	}
	return toolClasses.NewToolCall(id, attribution, name, arguments)
}

func hasFailureExitCode(details source.Raw) bool {
	var result struct {
		ExitCode source.Count `json:"exitCode"`
	}
	return bytes.Contains(details, []byte(`"exitCode"`)) && source.Decode(details, &result) == nil && result.ExitCode != 0
}

// parseSessionID parses sqlite:<agent>:<session id>:<store>, or the path of a transcript on any operating system.
func parseSessionID(reference string) string {
	if fields := strings.SplitN(reference, ":", 4); len(fields) == 4 && fields[0] == "sqlite" {
		return fields[2]
	}
	sessionID, _, _ := strings.Cut(reference[strings.LastIndexAny(reference, `/\`)+1:], ".jsonl")
	return sessionID
}
