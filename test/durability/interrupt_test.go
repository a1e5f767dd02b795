package durability

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/ingest"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/source/claude"
)

// interrupter cancels a run once half of the bytes are read.
type interrupter struct {
	remainingBytes atomic.Int64
	interrupt      func()
}

func (p *interrupter) Start(total int64) { p.remainingBytes.Store(total / 2) }

func (p *interrupter) Advance(bytes int64) {
	if p.remainingBytes.Add(-bytes) < 0 {
		p.interrupt()
	}
}

func TestInterruptKeepsFinishedWork(t *testing.T) {
	const fileCount = 100
	home, dir, reference := t.TempDir(), t.TempDir(), t.TempDir()
	for id := range fileCount {
		writeLog(t, home, strconv.Itoa(id), formatCall(id, 12, 5))
	}
	ctx, interrupt := context.WithCancel(t.Context())
	options := newIngestOptions(claude.Adapter{}, home)
	options.Progress = &interrupter{interrupt: interrupt}
	if err := newIngestTask(options).runOn(ctx, dir, unsyncedFS{}); !errors.Is(err, context.Canceled) {
		t.Fatalf("the run returned %v", err)
	}
	if kept := len(readAllRows(t, dir)); kept < fileCount/4 || kept > fileCount*3/4 {
		t.Fatalf("interrupted half way, the run kept %d of %d calls", kept, fileCount)
	}
	task(func(ctx context.Context, w *lake.Writer) error {
		summary, err := ingest.Run(ctx, w, newIngestOptions(claude.Adapter{}, home))
		if read := summary.Sources[0].FilesRead; read > fileCount*3/4 {
			t.Errorf("the next run read %d of %d files", read, fileCount)
		}
		return err
	}).run(t, dir)
	newClaudeIngestTask(home).run(t, reference)
	requireEqualRows(t, "after the next run", readAllRows(t, reference), readAllRows(t, dir))
}

func TestInterruptEndsTheWaitForAReport(t *testing.T) {
	t.Parallel()
	home, dir := t.TempDir(), t.TempDir()
	writeLog(t, home, "a", formatCall(1, 12, 5))
	newClaudeIngestTask(home).run(t, dir)
	defer requireValue(requireValue(lake.Open(dir)).AcquireReadLock())()
	newClaudeIngestTask(home).run(t, dir) // with nothing new there is nothing to wait for

	writeLog(t, home, "b", formatCall(2, 12, 5))
	ctx, interrupt := context.WithCancel(t.Context())
	options := newIngestOptions(claude.Adapter{}, home)
	options.Progress = &interrupter{interrupt: interrupt}
	if err := newIngestTask(options).runOn(ctx, dir, unsyncedFS{}); !errors.Is(err, context.Canceled) {
		t.Fatalf("the run returned %v", err)
	}
	if len(readAllRows(t, dir)) != 1 {
		t.Error("a file was replaced under the report")
	}
}

func TestSecondWriterWaits(t *testing.T) {
	dir := t.TempDir()
	first := requireValue(lake.OpenWriter(t.Context(), dir, lake.WriterOptions{}))
	ctx, interrupt := context.WithCancel(t.Context())
	if _, err := lake.OpenWriter(ctx, dir, lake.WriterOptions{OnWait: interrupt}); !errors.Is(err, context.Canceled) {
		t.Fatalf("a second writer, interrupted while waiting, actual %v", err)
	}
	second := requireValue(lake.OpenWriter(t.Context(), dir, lake.WriterOptions{OnWait: func() { requireNoError(t, first.Close()) }}))
	requireNoError(t, second.Close())
}
