// Package amp reads the threads of Amp. Each is one JSON document, which the client rewrites.
//
// A call can be logged in a message, in the thread's usage ledger, or in both.
// Either can lack calls that the other has, and only messages have cache counts.
package amp

import (
	"path/filepath"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
)

// Adapter implements source.Adapter.
type Adapter struct{}

func (Adapter) Describe() source.Descriptor {
	return source.Descriptor{
		Name: "amp", Version: 1,
		HasModelCalls: true, HasEvents: true, HasTranscript: true,
		Limitations: "Current clients keep threads on Amp's server instead of on disk, and subagents' calls are not logged.",
	}
}

func (Adapter) ListRoots(env source.Env) []source.Root {
	return []source.Root{
		{Path: filepath.Join(env.ResolvePath("XDG_DATA_HOME", ".local", "share"), "amp", "threads")},
		{Path: env.JoinHome(".local", "share", "amp", "threads")},
	}
}

func (Adapter) MatchesFileName(name string) bool {
	return strings.HasPrefix(name, "T-") && filepath.Ext(source.TrimCompressionSuffix(name)) == ".json"
}

func (Adapter) ListInputs(trees []source.Tree) []source.Input {
	var inputs []source.Input
	read := source.NewDocumentReader(parseThread)
	for _, file := range source.ListFiles(trees) {
		inputs = append(inputs, source.Input{File: file, Read: read})
	}
	return inputs
}
