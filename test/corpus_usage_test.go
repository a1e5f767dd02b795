package test

import (
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var agentCases = []string{
	"claude/*", "codex/*", "reported/*", "gemini/*", "opencode/*", "pi/*", "qwen/*", "kimi/*", "amp/*", "droid/*", "openclaw/*",
	"kilo/*", "copilot/*", "cursor/*", "cline/*", "roo/*",
}

type buckets struct {
	Calls             int64 `json:"calls"`
	Input             int64 `json:"input"`
	CacheRead         int64 `json:"cache_read"`
	CacheWrite5m      int64 `json:"cache_write_5m"`
	CacheWrite1h      int64 `json:"cache_write_1h"`
	CacheWriteUnknown int64 `json:"cache_write_unknown"`
	Output            int64 `json:"output"`
	Reasoning         int64 `json:"reasoning"`
}

func (b buckets) listTokenCounts() []int64 {
	return []int64{b.Input, b.CacheRead, b.CacheWrite5m, b.CacheWrite1h, b.CacheWriteUnknown, b.Output}
}

func (l testLake) queryBuckets(view string) buckets {
	l.t.Helper()
	return queryRows[buckets](l, `
		select count(*) as calls, sum(input_tokens) as input, sum(cache_read_tokens) as cache_read,
			sum(cache_write_5m_tokens) as cache_write_5m, sum(cache_write_1h_tokens) as cache_write_1h,
			sum(cache_write_unknown_tokens) as cache_write_unknown, sum(output_tokens) as output,
			sum(reasoning_tokens) as reasoning
		from `+view)[0]
}

type usageTruth struct {
	InLog         buckets     `json:"totals_in_log"`
	Billed        buckets     `json:"totals_billed"`
	ShellCalls    *int64      `json:"bash_commands"`
	TotalsAreBill bool        `json:"cost_state_equals_billed"`
	Calls         []truthCall `json:"calls"`
	Paths         []string    `json:"paths"` // values of --path, relative to the home directory
}

type truthCall struct {
	IsOnlyInTotal bool `json:"only_in_total"`
}

// listPathFlags returns the flags for those of the case's paths that exist in home.
func (c corpusCase) listPathFlags(home string) (flags []string) {
	for _, value := range readTruth[usageTruth](c).Paths {
		name, relativePath, _ := strings.Cut(value, "=")
		if _, err := os.Stat(filepath.Join(home, relativePath)); err == nil {
			flags = append(flags, "--path", name+"="+filepath.Join(home, relativePath))
		}
	}
	return flags
}

func (c corpusCase) requireLogged(l testLake) {
	c.Helper()
	truth := readTruth[usageTruth](c)
	expected, actual := truth.InLog, l.queryBuckets("usage_events")
	if slices.Contains(truth.Calls, truthCall{IsOnlyInTotal: true}) { // client_totals has neither a number of calls nor reasoning tokens
		actual = l.queryBuckets("spend")
		actual.Calls, actual.Reasoning = expected.Calls, expected.Reasoning
	}
	if expected.Reasoning == 0 { // some truth.json files omit it
		actual.Reasoning = 0
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		c.Errorf("usage_events (-expected +actual):\n%s", diff)
	}
}

func TestCorpusTotals(t *testing.T) {
	for _, pattern := range agentCases {
		forEachCorpusCase(t, pattern, func(c corpusCase) {
			c.Parallel()
			l, home := newLake(c), c.copyDirectory("home")
			l.ingest(home, c.listPathFlags(home)...)
			c.requireLogged(l)
			if strings.HasPrefix(filepath.Base(filepath.Dir(c.dir)), "copilot") && !slices.Equal(l.queryBuckets("spend").listTokenCounts(), readTruth[usageTruth](c).InLog.listTokenCounts()) {
				c.Errorf("spend is %+v, expected the totals to add nothing to the logged calls", l.queryBuckets("spend"))
			}
			// check_keys builds every model, which takes seconds. The scripts run it.
			if failingRows := queryRows[any](l, buildFailingRowsQuery("check_keys")+" union all select 'skipped', file || line || reason from skipped_records"); len(failingRows) > 0 {
				c.Errorf("failing rows: %v", failingRows)
			}
			if expected := readTruth[usageTruth](c).ShellCalls; expected != nil {
				if actual := queryRows[buckets](l, "select count(*) as calls from tool_calls where tool_class = 'shell'")[0].Calls; actual != *expected {
					c.Errorf("%d shell calls, expected %d", actual, *expected)
				}
			}
		})
	}
}

// countPieces returns in how many pieces the file at path arrives, or 0 if it exists from the start.
func countPieces(path string) int {
	switch {
	case filepath.Ext(path) == ".jsonl", filepath.Ext(path) == ".csv", strings.HasSuffix(path, "messages.json"), strings.HasSuffix(path, ".telemetry.json"):
		return 3
	case filepath.Base(path) == "session-store.db":
		return 1
	default:
		return 0
	}
}

// Logs arrive in pieces cut anywhere, interleaved at random, and are then deleted.
func TestCorpusInPieces(t *testing.T) {
	for _, pattern := range agentCases {
		forEachCorpusCase(t, pattern, func(c corpusCase) {
			c.Parallel()
			random, home, l := rand.New(rand.NewPCG(1, uint64(len(c.Name())))), c.copyDirectory("home"), newLake(c)
			contents, arrivals := map[string][]byte{}, []string{}
			requireNoError(c, filepath.WalkDir(home, func(path string, _ fs.DirEntry, err error) error {
				pieceCount := countPieces(path)
				if err != nil || pieceCount == 0 {
					return err
				}
				contents[path], err = os.ReadFile(path)
				requireNoError(c, os.Remove(path))
				arrivals = append(arrivals, slices.Repeat([]string{path}, pieceCount)...)
				return err
			}))
			random.Shuffle(len(arrivals), func(i, j int) { arrivals[i], arrivals[j] = arrivals[j], arrivals[i] })
			written := map[string]int{}
			for i, path := range arrivals {
				if data := contents[path]; slices.Contains(arrivals[i+1:], path) {
					written[path] += random.IntN(len(data) - written[path] + 1)
				} else {
					written[path] = len(data)
				}
				requireNoError(c, os.WriteFile(path, contents[path][:written[path]], 0o600))
				l.ingest(home, c.listPathFlags(home)...)
			}
			l.ingest(home, c.listPathFlags(home)...)
			requireNoError(c, os.RemoveAll(home))
			l.ingest(c.TempDir())
			c.requireLogged(l)
		})
	}
}

func TestCorpusUnloggedCalls(t *testing.T) {
	forEachCorpusCase(t, "claude/*", func(c corpusCase) {
		c.Parallel()
		l, truth := newLake(c), readTruth[usageTruth](c)
		l.ingest(c.copyDirectory("home"))
		spent, billed := l.queryBuckets("spend").listTokenCounts(), truth.Billed.listTokenCounts()
		for i := range spent {
			if spent[i] > billed[i] {
				c.Errorf("spend %v exceeds the bill %v", spent, billed)
			}
		}
		type dollars struct {
			Ours, Clients float64
			LacksParent   bool
		}
		actual := queryRows[dollars](l, `
			select (select sum(cost_usd) from spend) as ours, sum(cost) as clients, bool_or(lacks) as lacksParent
			from (
				select max(client_cost_usd) as cost, bool_or(lacks_parent) as lacks
				from int_client_total_differences group by session_id, started_at, model_key
			)`)[0]
		if !truth.TotalsAreBill || actual.LacksParent && filepath.Base(c.dir) == "fork-parent-expired" {
			return
		}
		if !slices.Equal(spent, billed) {
			c.Errorf("spend is %v, expected the bill %v", spent, billed)
		}
		if math.Abs(actual.Ours/actual.Clients-1) > 0.01 {
			c.Errorf("spend costs $%f, and the client reports $%f", actual.Ours, actual.Clients)
		}
	})
}
