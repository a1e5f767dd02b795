// Package codex reads rollouts, the session logs of Codex.
//
// From version 0.153, each call has a token_usage_record, identified by its
// response id. Older clients log only token_count events, and repeat them; there
// a call is identified by its turn, the cumulative usage and its own usage.
// Forks copy both kinds with new timestamps, so no call's key contains a time.
package codex

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
)

// Name is the source's name.
const Name = "codex"

// Adapter implements source.Adapter.
type Adapter struct{}

func (Adapter) Describe() source.Descriptor {
	return source.Descriptor{
		Name: Name, Version: 3,
		HasModelCalls: true, HasEvents: true, HasTranscript: true, HasFrameworkText: true, HasResponseTime: true, LogsCallLast: true,
		Limitations: "Ephemeral runs and streams that end before their usage arrives are not logged.",
	}
}

func (Adapter) MatchesFileName(name string) bool { return source.IsJSONL(name) }

// ListRoots includes ~/.codex even if $CODEX_HOME is set, because logs can predate the variable.
func (Adapter) ListRoots(env source.Env) []source.Root {
	var roots []source.Root
	for _, dir := range []string{
		env.ResolvePath("CODEX_HOME", ".codex"), env.JoinHome(".codex"), env.JoinHome("Library/Developer/Xcode/CodingAssistant/codex"),
	} {
		roots = append(roots, source.Root{Path: filepath.Join(dir, "sessions")}, source.Root{Path: filepath.Join(dir, "archived_sessions")})
	}
	return roots
}

func (Adapter) ListInputs(trees []source.Tree) []source.Input {
	var inputs []source.Input
	index := rolloutIndex{}
	for _, file := range source.ListFiles(trees) {
		// A plain file sorts immediately before its compressed form, and is the newer of the two.
		if n := len(inputs); n > 0 && inputs[n-1].Path+".zst" == file.Path {
			continue
		}
		if _, id := parseFileName(file.Path); file.ModTime.After(index[id].ModTime) {
			index[id] = file
		}
		inputs = append(inputs, source.Input{File: file, Read: index.readRollout})
	}
	return inputs
}

// parseFileName parses rollout-<time>-<thread id>[_<rollout id>].jsonl. The first
// rollout of a thread has the thread's id; each revert starts another rollout.
func parseFileName(path string) (threadID, rolloutID string) {
	const prefixLength = len("rollout-2006-01-02T15-04-05-")
	name := strings.TrimSuffix(source.TrimCompressionSuffix(filepath.Base(path)), ".jsonl")
	if !strings.HasPrefix(name, "rollout-") || len(name) <= prefixLength {
		return name, name
	}
	threadID, rolloutID, _ = strings.Cut(name[prefixLength:], "_")
	return threadID, cmp.Or(rolloutID, threadID)
}
