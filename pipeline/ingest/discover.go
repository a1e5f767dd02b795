package ingest

import (
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/freshness"
	"github.com/tokenlake/tokenlake/pipeline/source"
)

// DiscoveryOptions selects the sources, and the locations to search for their logs.
type DiscoveryOptions struct {
	Adapters []source.Adapter
	Homes    []source.Env
	Paths    map[string][]string // additional files and directories, by source name
}

// DiscoveryResult is what one source has on disk.
type DiscoveryResult struct {
	Adapter  source.Adapter
	Trees    []source.Tree
	Inputs   []source.Input
	Failures []*fs.PathError
}

// Discover lists each source's inputs without opening them. Unless every home
// is isolated, it also searches the remembered roots of state.
func Discover(options DiscoveryOptions, state *freshness.State) []DiscoveryResult {
	var results []DiscoveryResult
	for _, adapter := range options.Adapters {
		name, result := adapter.Describe().Name, DiscoveryResult{Adapter: adapter}
		var roots []source.Root
		for _, home := range options.Homes {
			roots = append(roots, listAbsoluteRoots(adapter, home)...)
			if !home.Isolated {
				roots = append(roots, state.ListRememberedRoots(name)...)
			}
		}
		for _, path := range options.Paths[name] {
			roots = append(roots, source.Root{Path: path})
			// A default root may be absent, but a path that the user gave must exist.
			if _, err := os.Stat(path); err != nil {
				result.Failures = append(result.Failures, source.NewPathError(path, err))
			}
		}
		trees, failures := source.FindFiles(adapter, roots)
		result.Trees, result.Failures = trees, append(result.Failures, failures...)
		result.Inputs = removeDuplicateInputs(adapter.ListInputs(trees))
		for _, tree := range trees {
			slog.Debug("searched root", "source", name, "path", tree.Path, "exists", tree.Exists, "files", len(tree.Files))
		}
		results = append(results, result)
	}
	return results
}

// RememberRoots adds to state the roots that come from environment variables. It includes
// an absent root whose parent exists, because an agent creates its log directories on first use.
func RememberRoots(options DiscoveryOptions, state *freshness.State) {
	for _, adapter := range options.Adapters {
		for _, home := range options.Homes {
			withoutVariables := home
			withoutVariables.IgnoreVariables = true
			defaultRoots := listAbsoluteRoots(adapter, withoutVariables)
			for _, root := range listAbsoluteRoots(adapter, home) {
				if slices.Contains(defaultRoots, root) {
					continue
				}
				if _, err := os.Stat(filepath.Dir(root.Path)); err == nil {
					state.RememberRoot(adapter.Describe().Name, root)
				}
			}
		}
	}
}

// listAbsoluteRoots resolves relative roots, so that they name the same directory in a scheduled run.
func listAbsoluteRoots(adapter source.Adapter, home source.Env) []source.Root {
	roots := adapter.ListRoots(home)
	for i, root := range roots {
		if path, err := filepath.Abs(root.Path); err == nil {
			roots[i].Path = path
		}
	}
	return roots
}

// removeDuplicateInputs keeps the first input of each path, because roots can overlap.
func removeDuplicateInputs(inputs []source.Input) []source.Input {
	seenPaths := make(map[string]bool, len(inputs))
	return slices.DeleteFunc(inputs, func(input source.Input) bool {
		isDuplicate := seenPaths[input.Path]
		seenPaths[input.Path] = true
		return isDuplicate
	})
}

// RootStats describes the inputs below one root.
type RootStats struct {
	freshness.RootObservation
	FileCount int
}

// SummarizeRoots returns the statistics of each of r.Trees.
func (r DiscoveryResult) SummarizeRoots() []RootStats {
	inputPaths := make(map[string]bool, len(r.Inputs))
	for _, input := range r.Inputs {
		inputPaths[input.Path] = true
	}
	summaries := make([]RootStats, len(r.Trees))
	for i, tree := range r.Trees {
		stats := &summaries[i]
		stats.Root, stats.Exists = tree.Root, tree.Exists
		for _, file := range tree.Files {
			if inputPaths[file.Path] {
				stats.FileCount, stats.ByteCount = stats.FileCount+1, stats.ByteCount+file.Size
				if file.ModTime.After(stats.NewestLogAt) {
					stats.NewestLogAt = file.ModTime
				}
			}
		}
	}
	return summaries
}

// listObservations omits a missing root that is in explicitPaths, because every run reports that as a failure.
func (r DiscoveryResult) listObservations(explicitPaths []string) (observations []freshness.RootObservation) {
	for _, stats := range r.SummarizeRoots() {
		if stats.Exists || !slices.Contains(explicitPaths, stats.Path) {
			observations = append(observations, stats.RootObservation)
		}
	}
	return observations
}
