package test

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tokenlake/tokenlake/internal/sample"
	"github.com/tokenlake/tokenlake/pipeline/report/usage"
)

// expandFile implements "expand FROM TO", which copies a file and replaces $WORK in it.
func expandFile(ts *testscript.TestScript, _ bool, args []string) {
	target := ts.MkAbs(args[1])
	ts.Check(os.MkdirAll(filepath.Dir(target), 0o700))
	ts.Check(os.WriteFile(target, []byte(strings.ReplaceAll(ts.ReadFile(args[0]), "$WORK", ts.Getenv("WORK"))), 0o600))
}

func TestEveryGroupingSumsToTheBill(t *testing.T) {
	home, l := filepath.Join(t.TempDir(), "home"), newLake(t)
	truth, err := sample.Generate(home, sample.Options{Shape: "mix", Seed: 3, Bytes: 6 << 20, Days: 10, End: sampleEnd})
	requireNoError(t, err)
	l.ingest(home)
	var billedOutputTokens int64
	for _, bill := range truth.Sources {
		billedOutputTokens += bill.Output + bill.Unlogged.Output
	}
	type totals struct {
		OutputTokens int64   `json:"output_tokens"`
		CostUSD      float64 `json:"cost_usd"`
	}
	expectedUSD := queryRows[totals](l, "select sum(cost_usd) as cost_usd from spend")[0].CostUSD
	names, random := strings.Split(usage.ListDimensionNames(), ", "), rand.New(rand.NewPCG(3, 4))
	for _, name := range names {
		by := name + "," + names[random.IntN(len(names))]
		var actual totals
		for _, row := range runJSONReport[struct{ Rows []totals }](l, "usage", "--by", by).Rows {
			actual.OutputTokens += row.OutputTokens
			actual.CostUSD += row.CostUSD
		}
		if actual.OutputTokens != billedOutputTokens || math.Abs(actual.CostUSD-expectedUSD) > 1e-6 {
			t.Errorf("--by %s sums to %+v, expected %d tokens and $%f", by, actual, billedOutputTokens, expectedUSD)
		}
	}
}
