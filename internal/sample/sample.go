// Package sample generates home directories with coding agents' logs for the demo,
// the tests and the benchmarks, and returns their expected totals.
//
// One seeded simulation generates the events, and a writer per format encodes them. The
// package shares no code with the pipeline, so its totals are an independent check on ingest.
package sample

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Options configures Generate. Equal options generate equal files.
type Options struct {
	Shape string    `json:"shape"`
	Seed  uint64    `json:"seed"`
	Bytes int64     `json:"bytes,omitempty"` // approximate; 0 selects the shape's default
	Calls int       `json:"calls,omitempty"` // exact, and overrides Bytes; rows for the rtk shape
	Days  int       `json:"days,omitempty"`  // 0 selects the shape's default
	End   time.Time `json:"end"`             // the last day; working hours follow its zone
	Now   time.Time `json:"now,omitzero"`    // if set, no timestamp is later
}

// Tokens holds the token counts of one or more calls. Reasoning is part of Output.
type Tokens struct {
	Input             int64 `json:"input_tokens"`
	CacheRead         int64 `json:"cache_read_tokens"`
	CacheWrite5m      int64 `json:"cache_write_5m_tokens"`
	CacheWrite1h      int64 `json:"cache_write_1h_tokens"`
	CacheWriteUnknown int64 `json:"cache_write_unknown_tokens"`
	Output            int64 `json:"output_tokens"`
	Reasoning         int64 `json:"reasoning_tokens"`
}

func (t *Tokens) add(u Tokens) {
	t.Input += u.Input
	t.CacheRead += u.CacheRead
	t.CacheWrite5m += u.CacheWrite5m
	t.CacheWrite1h += u.CacheWrite1h
	t.CacheWriteUnknown += u.CacheWriteUnknown
	t.Output += u.Output
	t.Reasoning += u.Reasoning
}

func (t Tokens) sumCacheWrites() int64 { return t.CacheWrite5m + t.CacheWrite1h + t.CacheWriteUnknown }
func (t Tokens) sumPrompt() int64      { return t.Input + t.CacheRead + t.sumCacheWrites() }

// Totals holds the sums of one source's logs, with each call counted once.
type Totals struct {
	Calls int64 `json:"calls"`
	Tokens
	ShellCalls  int64  `json:"shell_calls"`
	CopiedCalls int64  `json:"copied_calls"` // calls that a fork repeats
	Unlogged    Tokens `json:"unlogged"`     // included only in cost-state lines
}

// RTKTotals holds the sums of rtk's database.
type RTKTotals struct {
	Commands      int64 `json:"commands"`
	InputTokens   int64 `json:"input_tokens"`
	OutputTokens  int64 `json:"output_tokens"`
	HookDecisions int64 `json:"hook_decisions"`
}

// ExpectedTotals describes the contents of a generated home.
type ExpectedTotals struct {
	Options Options            `json:"options"`
	Files   int64              `json:"files"`
	Bytes   int64              `json:"bytes"`
	Sources map[string]*Totals `json:"sources"`
	RTK     RTKTotals          `json:"rtk,omitzero"`
}

// metadataDir contains the generator's files, and marks a home as safe to replace.
const (
	metadataDir        = ".sample"
	expectedTotalsFile = metadataDir + "/expected.json"
)

// Generate writes a home into dir, which must be absent, empty or an earlier
// sample. An earlier sample is replaced.
func Generate(dir string, opts Options) (ExpectedTotals, error) {
	sim, err := newSimulation(opts)
	if err != nil {
		return ExpectedTotals{}, err
	}
	if err := prepareDirectory(dir); err != nil {
		return ExpectedTotals{}, err
	}
	expected, err := simulateAndWrite(newHome(dir), sim, 0, sim.dayCount)
	if err != nil {
		return ExpectedTotals{}, err
	}
	return expected, writeJSON(filepath.Join(dir, expectedTotalsFile), expected)
}

// LoadExpectedTotals returns the result of Generate for dir. It fails if Generate did not complete.
func LoadExpectedTotals(dir string) (ExpectedTotals, error) {
	var expected ExpectedTotals
	err := readJSON(filepath.Join(dir, expectedTotalsFile), &expected)
	return expected, err
}

// AddDay adds the day after the last day of Generate: an average number of calls, in new sessions
// and in a few existing ones. It returns the totals of the extended home. It must be called at most once for dir.
func AddDay(dir string) (ExpectedTotals, error) {
	generated, err := LoadExpectedTotals(dir)
	if err != nil {
		return ExpectedTotals{}, err
	}
	sim, err := newSimulation(generated.Options)
	if err != nil {
		return ExpectedTotals{}, err
	}
	return simulateAndWrite(newHome(dir), sim, sim.dayCount, sim.dayCount+1)
}

func prepareDirectory(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(entries) > 0 {
		if _, err := os.Stat(filepath.Join(dir, metadataDir)); err != nil {
			return fmt.Errorf("%s is not empty and is not a sample home: pass another directory", dir)
		}
	}
	for _, entry := range entries {
		if err := os.RemoveAll(filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return os.MkdirAll(filepath.Join(dir, metadataDir), 0o755)
}

// simulateAndWrite simulates the days before index end, and writes those from index first.
func simulateAndWrite(h *home, sim *simulation, first, end int) (ExpectedTotals, error) {
	var err error
	for day := 0; day < end && err == nil; day++ {
		if activity := sim.simulateDay(day); day >= first {
			err = h.writeDay(activity)
		}
	}
	if err := cmp.Or(err, h.close()); err != nil {
		return ExpectedTotals{}, err
	}
	expected := sim.expected
	err = filepath.WalkDir(h.dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			if entry.Name() == metadataDir {
				return fs.SkipDir
			}
			return nil
		}
		info, err := entry.Info()
		if err == nil {
			expected.Files++
			expected.Bytes += info.Size()
		}
		return err
	})
	return expected, err
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

func readJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
