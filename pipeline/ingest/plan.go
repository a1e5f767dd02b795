package ingest

import (
	"encoding/binary"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/source"
)

// job is an input that has changed since it was last read.
type job struct {
	*source.Input
	adapter source.Adapter
	cursor  lake.Cursor // the input's current hashes, with the checkpoint to resume from
}

func (j *job) getKey() lake.InputKey {
	return lake.InputKey{Source: j.adapter.Describe().Name, Path: j.Path}
}

// planJobs returns the inputs to read, oldest first, so that the rows published
// together mostly share a month.
func planJobs(results []DiscoveryResult, cursors lake.Cursors) []*job {
	var jobs []*job
	for _, result := range results {
		name, version := result.Adapter.Describe().Name, uint64(result.Adapter.Describe().Version)
		for i := range result.Inputs {
			input := &result.Inputs[i]
			current := lake.Cursor{StatHash: hashStats(input), ParserHash: xxh3.HashStringSeed(input.DependencyKey, version)}
			var reason string
			switch saved, hasCursor := cursors[lake.InputKey{Source: name, Path: input.Path}]; {
			case !hasCursor:
				reason = "no cursor"
			case saved.ParserHash != current.ParserHash:
				reason = "parser version or context changed"
			case saved.StatHash != current.StatHash:
				reason, current.Checkpoint = "size or mtime changed", saved.Checkpoint
			default:
				continue
			}
			slog.Debug("reading input", "source", name, "path", input.Path, "reason", reason)
			jobs = append(jobs, &job{input, result.Adapter, current})
		}
	}
	slices.SortFunc(jobs, func(a, b *job) int { return a.ModTime.Compare(b.ModTime) })
	return jobs
}

func hashStats(input *source.Input) uint64 {
	stats := appendStat(make([]byte, 0, 64), input.File)
	for _, file := range input.RelatedFiles {
		stats = appendStat(stats, file)
	}
	return xxh3.Hash(stats)
}

func appendStat(stats []byte, file source.File) []byte {
	return binary.AppendVarint(binary.AppendVarint(stats, file.Size), file.ModTime.UnixNano())
}

// pruneCursors removes the cursors of files that no longer exist in the searched
// directories. It keeps the cursors of other directories, for the runs that search those.
func pruneCursors(cursors lake.Cursors, results []DiscoveryResult) {
	present := make(map[lake.InputKey]bool, len(cursors))
	trees := map[string][]source.Tree{}
	for _, result := range results {
		trees[result.Adapter.Describe().Name] = result.Trees
		for _, input := range result.Inputs {
			present[lake.InputKey{Source: result.Adapter.Describe().Name, Path: input.Path}] = true
		}
	}
	maps.DeleteFunc(cursors, func(key lake.InputKey, _ lake.Cursor) bool {
		return !present[key] && slices.ContainsFunc(trees[key.Source], func(tree source.Tree) bool {
			return strings.HasPrefix(key.Path, tree.Path+string(os.PathSeparator))
		})
	})
}
