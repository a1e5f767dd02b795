package test

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

type sidSession struct {
	Input      int64   `json:"input"`
	CacheRead  int64   `json:"cache_read"`
	CacheWrite int64   `json:"cache_write_unknown"`
	Output     int64   `json:"output"`
	CostUSD    float64 `json:"cost_usd"`
	SideInput  int64   `json:"side_input_raw"`
	SideOutput int64   `json:"side_output"`
	SideUSD    float64 `json:"side_cost_usd"`
}

func (c corpusCase) requireSidSessions(l testLake) {
	c.Helper()
	expected := readTruth[struct{ Sessions map[string]sidSession }](c).Sessions
	actual := map[string]sidSession{}
	for _, row := range queryRows[struct {
		ID       string
		GuessUSD float64
		sidSession
	}](l, `
		select session_id as id, sum(input_tokens) filter (not side) as input, sum(cache_read_tokens) filter (not side) as cache_read,
			sum(cache_write_tokens) filter (not side) as cache_write_unknown, sum(output_tokens) filter (not side) as output,
			sum(cost_usd) as cost_usd, sum(prompt_tokens) filter (side) as side_input_raw,
			sum(output_tokens) filter (side) as side_output, sum(cost_usd) filter (side) as side_cost_usd,
			(select max(reported_cost_usd) from client_totals as t where t.session_id = s.session_id and cost_is_guess) as guessUSD
		from (select *, scope = 'auxiliary' as side from spend) as s group by session_id`) {
		row.CostUSD += row.GuessUSD // truth.json has the logged cost, including the client's fallback cost
		actual[row.ID] = row.sidSession
	}
	if diff := cmp.Diff(expected, actual, cmpopts.EquateApprox(0, 1e-8)); diff != "" {
		c.Errorf("spend (-expected +actual):\n%s", diff)
	}
	if failingRows := queryRows[any](l, buildFailingRowsQuery()); len(failingRows) > 0 {
		c.Errorf("failing rows: %v", failingRows)
	}
}

func TestCorpusSidCode(t *testing.T) {
	forEachCorpusCase(t, "sid-code/*", func(c corpusCase) {
		c.Parallel()
		l := newLake(c)
		l.ingest(c.copyDirectory("home"))
		c.requireSidSessions(l)
		expected := readTruth[struct {
			Ledger struct {
				Skipped int `json:"skipped_lines"`
			}
		}](c).Ledger.Skipped
		if skipped := queryRows[any](l, "select * from skipped_records"); len(skipped) != expected {
			c.Errorf("skipped %v, expected %d lines", skipped, expected)
		}
	})
}

// The files are ingested one at a time in random order, and each is deleted before the next is written.
func TestCorpusSidCodeInAnyOrder(t *testing.T) {
	forEachCorpusCase(t, "sid-code/*", func(c corpusCase) {
		c.Parallel()
		home, l := c.copyDirectory("home"), newLake(c)
		contents, paths := map[string][]byte{}, []string{}
		requireNoError(c, filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			paths = append(paths, path)
			contents[path], err = os.ReadFile(path)
			requireNoError(c, err)
			return os.Remove(path)
		}))
		for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(paths)) {
			requireNoError(c, os.WriteFile(paths[i], contents[paths[i]], 0o600))
			l.ingest(home)
			requireNoError(c, os.Remove(paths[i]))
		}
		c.requireSidSessions(l)
	})
}
