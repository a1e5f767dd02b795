package test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/internal/cli/reportcmd"
)

// cavemanSession has the keys of the corpus, whose estimates apply the ratio to all output.
type cavemanSession struct {
	Basis              string           `json:"basis"`
	Responses          int64            `json:"responses"`
	CacheReadTokens    int64            `json:"cache_read_tokens"`
	OutputByMode       map[string]int64 `json:"output_by_mode"`
	UnattributedTokens int64            `json:"unattributed_tokens"`
	ActiveResponses    int64            `json:"active_responses"`
	OverheadUSD        *float64         `json:"overhead_usd"`
	BreakEvenRatio     *float64         `json:"break_even_ratio"`
	SavedUSD           *float64         `json:"saved_usd"`
	NetUSD             *float64         `json:"net_usd"`
	CavemanTokens
}

type CavemanTokens struct {
	OutputTokens   int64  `json:"output_tokens"`
	SavedTokens    *int64 `json:"saved_tokens"`
	OverheadTokens *int64 `json:"overhead_tokens"`
	NetTokens      *int64 `json:"net_tokens"`
}

type cavemanLifetime struct {
	Sessions int64 `json:"sessions"`
	CavemanTokens
}

type cavemanClassic struct {
	Sessions      int64  `json:"sessions"`
	OverheadTurns *int64 `json:"overhead_turns"`
	ReductionPct  *int64 `json:"output_reduction_pct"`
	CavemanTokens
}

type cavemanTruth struct {
	Now      int64            `json:"now_ms"`
	ModTimes map[string]int64 `json:"set_mtimes_ms"`
	Cwd      string           `json:"cwd"`
	Sessions map[string]struct {
		Corrected cavemanSession `json:"corrected"`
		Tool      struct {
			MemoryFiles  int64 `json:"memory_files"`
			MemoryTokens int64 `json:"memory_tokens"`
		} `json:"tool_august"`
	} `json:"sessions"`
	Views map[string]struct {
		Corrected cavemanLifetime `json:"corrected"`
		Tool      cavemanClassic  `json:"tool_august"`
	} `json:"views"`
}

// allOutput decodes an object into Value, with each key all_output_X in place of X.
type allOutput[T any] struct{ Value T }

func (a *allOutput[T]) UnmarshalJSON(data []byte) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(data, &members); err != nil {
		return err
	}
	for key, value := range maps.Clone(members) {
		if name, ok := strings.CutPrefix(key, "all_output_"); ok {
			members[name] = value
		}
	}
	data, _ = json.Marshal(members) // the values are valid JSON
	return json.Unmarshal(data, &a.Value)
}

type overheadJSON struct {
	Total    allOutput[cavemanLifetime]  `json:"total"`
	Classic  cavemanClassic              `json:"classic"`
	Sessions []allOutput[cavemanSession] `json:"sessions"`
	Memory   struct {
		Files       int64 `json:"files"`
		SavedTokens int64 `json:"saved_tokens"`
	} `json:"memory"`
}

func (c corpusCase) requireSame(label string, actual, expected any) {
	c.Helper()
	if diff := cmp.Diff(expected, actual, cmpopts.EquateApprox(1e-9, 0)); diff != "" {
		c.Errorf("%s (-expected +actual):\n%s", label, diff)
	}
}

func TestCorpusCaveman(t *testing.T) {
	forEachCorpusCase(t, "caveman/*", func(c corpusCase) {
		truth, home, l := readTruth[cavemanTruth](c), c.copyDirectory("home"), newLake(c)
		for name, ms := range truth.ModTimes {
			requireNoError(c, os.Chtimes(filepath.Join(home, name), time.Time{}, time.UnixMilli(ms)))
		}
		if project, err := filepath.Rel("home", truth.Cwd); truth.Cwd != "" && err == nil {
			requireNoError(c, os.MkdirAll(filepath.Join(home, project), 0o700))
			c.Chdir(filepath.Join(home, project))
		}
		c.Setenv("TOKENLAKE_NOW", time.UnixMilli(truth.Now).UTC().Format(time.RFC3339))
		l.ingest(home)

		for id, expected := range truth.Sessions {
			sessions := []allOutput[cavemanSession]{{expected.Corrected}}
			c.requireSame("the view", queryRows[allOutput[cavemanSession]](l, "from overhead_sessions where session_id = '"+id+"'"), sessions)
			actual := runJSONReport[overheadJSON](l, "overhead", "--session", id)
			c.requireSame("the report", actual.Sessions, sessions)
			c.requireSame("memory", []int64{actual.Memory.Files, actual.Memory.SavedTokens}, []int64{expected.Tool.MemoryFiles, expected.Tool.MemoryTokens})
		}
		for view, expected := range truth.Views {
			actual := runJSONReport[overheadJSON](l, "overhead", "--since", map[string]string{"since_7d": "7d", "since_24h": "24h"}[view])
			c.requireSame(view, actual.Total.Value, expected.Corrected)
			c.requireSame(view+", classic", actual.Classic, expected.Tool)
		}
		code, _, _ := l.run(reportcmd.Program, "overhead", "--since", "1m")
		c.requireSame("the exit code of --since 1m", code, cli.ExitUsage)
	})
}
