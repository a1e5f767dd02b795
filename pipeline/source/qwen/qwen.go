// Package qwen reads the logs of Qwen Code. It descends from Gemini CLI, but shares no format with it.
//
// A call is a telemetry record. Assistant records repeat its counts, but omit compaction and
// some subagents. A fork copies records with their UUIDs, so the UUID identifies a record.
package qwen

import (
	"path/filepath"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
)

const (
	runTotalsName   = "usage_record.jsonl"
	telemetrySuffix = ".telemetry.json" // JSON Lines, despite the extension
)

// Adapter implements source.Adapter.
type Adapter struct{}

func (Adapter) Describe() source.Descriptor {
	return source.Descriptor{
		Name: "qwen", Version: 1,
		HasModelCalls: true, HasEvents: true, HasTranscript: true, HasResponseTime: true,
		Limitations: "Cache writes are logged as input or not at all, and memory extraction calls appear only in the totals of runs that ended cleanly.",
	}
}

func (Adapter) ListRoots(env source.Env) []source.Root {
	var roots []source.Root
	for _, dir := range []string{env.ResolvePath("QWEN_HOME", ".qwen"), env.ResolvePath("QWEN_RUNTIME_DIR", ".qwen"), env.JoinHome(".qwen")} {
		roots = append(roots, source.Root{Path: filepath.Join(dir, "projects")}, source.Root{Path: dir, Shallow: true})
	}
	return roots
}

func (Adapter) MatchesFileName(name string) bool {
	return source.IsJSONL(name) || strings.HasSuffix(source.TrimCompressionSuffix(name), telemetrySuffix)
}

func (Adapter) ListInputs(trees []source.Tree) []source.Input {
	readRunTotals := jsonl.NewReader(func(source.File) jsonl.Parser { return &runTotalsParser{} })
	readChat := jsonl.NewReader(func(source.File) jsonl.Parser { return &chatParser{} })
	var inputs []source.Input
	for _, tree := range trees {
		for _, file := range tree.Files {
			if source.TrimCompressionSuffix(filepath.Base(file.Path)) == runTotalsName {
				inputs = append(inputs, source.Input{File: file, Read: readRunTotals})
			} else if !tree.Shallow {
				inputs = append(inputs, source.Input{File: file, Read: readChat})
			}
		}
	}
	return inputs
}
