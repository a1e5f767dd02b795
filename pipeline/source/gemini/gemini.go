// Package gemini reads the chat logs of Gemini CLI.
//
// A message is logged again when its tool calls finish, in every history
// snapshot, and by each session that imports it. Its UUID never changes, so it
// identifies a call. Rewinds and compactions are not applied, because the
// messages that they remove were billed too.
package gemini

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
)

// Name is the source's name.
const Name = "gemini"

// Each project's directory contains:
//
//	.project_root                             the working directory
//	chats/session-<time>-<short id>.jsonl     a session; older clients write .json
//	chats/<session id>/<subagent id>.jsonl    a subagent
const (
	projectRootFile = ".project_root"
	chatsDir        = "chats"
	sessionPrefix   = "session-"
	shortIDLength   = 8
)

// Adapter implements source.Adapter.
type Adapter struct{}

func (Adapter) Describe() source.Descriptor {
	return source.Descriptor{
		Name: Name, Version: 3,
		HasModelCalls: true, HasEvents: true, HasTranscript: true, HasFrameworkText: true, HasResponseTime: true,
		Limitations: "Routing and history compression calls are not logged, so totals are a lower bound.",
	}
}

func (Adapter) ListRoots(env source.Env) []source.Root {
	var roots []source.Root
	for _, home := range []string{env.ResolvePath("GEMINI_CLI_HOME"), env.Home} {
		roots = append(roots,
			source.Root{Path: filepath.Join(home, ".gemini", "tmp")},
			source.Root{Path: filepath.Join(home, ".cache", ".gemini", "tmp")}, // the macOS sandbox
		)
	}
	return roots
}

func (Adapter) MatchesFileName(name string) bool {
	return name == projectRootFile || source.IsJSONL(name) || filepath.Ext(source.TrimCompressionSuffix(name)) == ".json"
}

func (Adapter) ListInputs(trees []source.Tree) []source.Input {
	projects, sessions := metadataCache[string]{}, metadataCache[agentTypes]{}
	var chats []*chat
	for _, tree := range trees {
		for _, file := range tree.Files {
			dir, name := filepath.Dir(file.Path), filepath.Base(file.Path)
			c := &chat{file: file, caller: &metadata[agentTypes]{}}
			switch {
			case name == projectRootFile:
				projects.getEntry(dir).addFile(file)
				continue
			case filepath.Base(filepath.Dir(dir)) == chatsDir && filepath.Base(dir) != chatsDir && !strings.HasPrefix(name, sessionPrefix):
				c.callerID, dir = filepath.Base(dir), filepath.Dir(dir)
				c.caller = sessions.getEntry(filepath.Join(dir, c.callerID[:min(len(c.callerID), shortIDLength)]))
			case filepath.Base(dir) == chatsDir, strings.HasPrefix(name, sessionPrefix), file.Path == tree.Path:
				stem, _, _ := strings.Cut(name, ".")
				sessions.getEntry(filepath.Join(dir, stem[max(0, len(stem)-shortIDLength):])).addFile(file)
			default:
				continue // checkpoints, prompt history and saved tool output
			}
			c.projectDir = filepath.Dir(dir)
			c.project = projects.getEntry(c.projectDir)
			chats = append(chats, c)
		}
	}
	inputs := make([]source.Input, len(chats))
	for i, c := range chats {
		inputs[i] = source.Input{File: c.file, Read: c.readLog, DependencyKey: fmt.Sprint(c.project.totalBytes, c.caller.totalBytes)}
	}
	return inputs
}

// chat is a log file and the metadata that its path refers to.
type chat struct {
	file       source.File
	projectDir string
	project    *metadata[string] // the working directory
	callerID   string            // the session that started this one as a subagent
	caller     *metadata[agentTypes]
}

func (c *chat) readLog(ctx context.Context, file source.File, checkpoint []byte, out *source.Sink) ([]byte, error) {
	stem, _, _ := strings.Cut(filepath.Base(file.Path), ".")
	initial := parser{
		SessionID: stem, IsSubagent: c.callerID != "", callerID: c.callerID,
		project:    c.project.loadOnce(func() string { return findWorkingDirectory(c.projectDir) }),
		agentTypes: c.caller.loadOnce(func() agentTypes { return scanAgentTypes(ctx, c.caller.files) }),
	}
	if source.IsJSONL(file.Path) {
		return jsonl.NewReader(func(source.File) jsonl.Parser { p := initial; return &p })(ctx, file, checkpoint, out)
	}
	return source.NewDocumentReader(func(_ source.File, data []byte, out *source.Sink) error {
		return initial.Parse(&jsonl.Line{Bytes: data}, out)
	})(ctx, file, checkpoint, out)
}
