package ingest_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/ingest"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/registry"
)

// These benchmarks are for profiling, on a home made by tools/sample:
//
//	TOKENLAKE_BENCH_HOME=DIR go test ./pipeline/ingest -bench First -cpuprofile cpu.pprof

func BenchmarkFirstIngest(b *testing.B) {
	for b.Loop() {
		ingestInto(b, filepath.Join(b.TempDir(), "lake"))
	}
}

func BenchmarkNothingNew(b *testing.B) {
	dir := filepath.Join(b.TempDir(), "lake")
	ingestInto(b, dir)
	for b.Loop() {
		ingestInto(b, dir)
	}
}

func ingestInto(b *testing.B, dir string) {
	home := os.Getenv("TOKENLAKE_BENCH_HOME")
	if home == "" {
		b.Skip("set TOKENLAKE_BENCH_HOME")
	}
	w, err := lake.OpenWriter(b.Context(), dir, lake.WriterOptions{})
	if err != nil {
		b.Fatal(err)
	}
	defer w.Close()
	discovery := ingest.DiscoveryOptions{Adapters: registry.Adapters, Homes: []source.Env{{Home: home, Isolated: true}}}
	if _, err := ingest.Run(b.Context(), w, ingest.Options{DiscoveryOptions: discovery, Now: time.Now}); err != nil {
		b.Fatal(err)
	}
}
