// Package sidcode reads sid-code's usage ledger, trajectories, cache breaks and
// verdicts on gateways.
//
// The ledger holds running totals, and a trajectory holds the calls that they
// include. Either can be pruned or read first, so both are stored, and SQL
// subtracts the calls from the totals.
package sidcode

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
)

// Name is the source's name.
const Name = "sid-code"

const (
	ledgerFile    = "usage-ledger.jsonl"
	breaksFile    = "cache-breaks.jsonl"
	trustFile     = "channel-trust.json"
	eventsFile    = "events.jsonl"
	summaryFile   = "session.traj"
	rotatedSuffix = ".1"
)

// Adapter implements source.Adapter.
type Adapter struct{}

// Describe implements source.Adapter.
func (Adapter) Describe() source.Descriptor {
	return source.Descriptor{
		Name: Name, Version: 3,
		HasModelCalls: true, HasEvents: true, HasResponseTime: true,
		Limitations: "The arguments and output of tool calls and the lifetime of cache writes are not logged.",
	}
}

// ListRoots implements source.Adapter. It always includes the default
// directory, which can hold logs from before a variable was set.
func (Adapter) ListRoots(env source.Env) []source.Root {
	var roots []source.Root
	configured := cmp.Or(env.ExpandHome(env.Getenv("SID_CONFIG_DIR")), env.ResolvePath("SID_CODE_HOME", ".sid-code"))
	for _, directory := range []string{filepath.Clean(configured), env.JoinHome(".sid-code")} {
		roots = append(roots, source.Root{Path: directory, Shallow: true}, source.Root{Path: filepath.Join(directory, "trajectories", "sessions")})
	}
	for _, override := range []struct{ variable, suffix string }{
		{"SID_CODE_USAGE_LEDGER", ""}, {"SID_CODE_CACHE_BREAKS", ""}, {"SID_CODE_CACHE_BREAKS", rotatedSuffix}, {"SID_CODE_CHANNEL_TRUST", ""},
	} {
		if path := env.Getenv(override.variable); path != "" {
			roots = append(roots, source.Root{Path: env.ExpandHome(path) + override.suffix, Shallow: true})
		}
	}
	return roots
}

// MatchesFileName implements source.Adapter.
func (Adapter) MatchesFileName(name string) bool {
	names := []string{ledgerFile, breaksFile, breaksFile + rotatedSuffix, trustFile, eventsFile, summaryFile}
	return slices.Contains(names, source.TrimCompressionSuffix(name))
}

// ListInputs implements source.Adapter.
func (Adapter) ListInputs(trees []source.Tree) []source.Input {
	var inputs []source.Input
	for _, file := range source.ListFiles(trees) {
		inputs = append(inputs, source.Input{File: file, Read: selectReader(filepath.Base(source.TrimCompressionSuffix(file.Path)))})
	}
	return inputs
}

func selectReader(fileName string) source.ReadFunc {
	switch {
	case fileName == eventsFile:
		return jsonl.NewReader(newTrajectoryParser)
	case fileName == summaryFile:
		return source.NewDocumentReader(parseSummary)
	case strings.HasPrefix(fileName, breaksFile):
		return jsonl.NewReader(newRowParser)
	case filepath.Ext(fileName) == ".json":
		return source.NewDocumentReader(parseVerdicts)
	default: // the ledger is rewritten in place
		return jsonl.NewFullReader(newRowParser)
	}
}
