package sample

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// home is the output directory.
type home struct {
	dir       string
	writers   *errgroup.Group
	ctx       context.Context
	databases map[string]*database
}

func newHome(dir string) *home {
	h := &home{dir: dir, databases: map[string]*database{}}
	h.writers, h.ctx = errgroup.WithContext(context.Background())
	h.writers.SetLimit(2 * runtime.GOMAXPROCS(0))
	return h
}

// writeDay starts writing activity. Sessions are written concurrently, and the runs of one session in order.
func (h *home) writeDay(activity dayActivity) error {
	for _, command := range activity.rtkRuns {
		if err := writeRTK(h, command); err != nil {
			return err
		}
	}
	for _, run := range activity.clientRuns {
		if run.hasModeChange {
			if err := writeCaveman(h, run, activity.daysBeforeEnd); err != nil {
				return err
			}
		}
		if writeSharedFiles := run.agent.writeSharedFiles; writeSharedFiles != nil {
			if err := writeSharedFiles(h, run); err != nil {
				return err
			}
		}
		if run.agent.writeTranscript == nil {
			continue
		}
		previousWrite, done := run.writeDone, make(chan struct{})
		run.writeDone = done
		h.writers.Go(func() error {
			defer close(done)
			if previousWrite != nil {
				<-previousWrite
			}
			return run.agent.writeTranscript(h, run)
		})
	}
	return context.Cause(h.ctx)
}

func (h *home) close() error {
	err := h.writers.Wait()
	for _, db := range h.databases {
		err = cmp.Or(err, db.close())
	}
	return err
}

// prepareFile creates the parent directories of a file that is about to change, and returns its path.
func (h *home) prepareFile(name string) (string, error) {
	path := filepath.Join(h.dir, name)
	return path, os.MkdirAll(filepath.Dir(path), 0o755)
}

func (h *home) removeFile(name string) error {
	path, err := h.prepareFile(name)
	if err != nil {
		return err
	}
	return os.RemoveAll(path)
}

// logFile is a buffered file. Write errors are returned when it is flushed.
type logFile struct{ *bufio.Writer }

func (f logFile) printf(format string, args ...any) { fmt.Fprintf(f, format, args...) }

var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 256<<10) }}

// appendFile appends the output of writeContent to a file, and sets its mtime.
func (h *home) appendFile(name string, modTime time.Time, writeContent func(logFile)) error {
	return h.writeFile(name, os.O_APPEND, modTime, writeContent)
}

// replaceFile replaces the content of a small file.
func (h *home) replaceFile(name string, modTime time.Time, format string, args ...any) error {
	return h.writeFile(name, os.O_TRUNC, modTime, func(f logFile) { f.printf(format, args...) })
}

func (h *home) writeFile(name string, mode int, modTime time.Time, writeContent func(logFile)) error {
	path, err := h.prepareFile(name)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o644)
	if err != nil {
		return err
	}
	buffer := buffers.Get().(*bufio.Writer)
	defer buffers.Put(buffer)
	buffer.Reset(file)
	writeContent(logFile{buffer})
	return cmp.Or(buffer.Flush(), file.Close(), os.Chtimes(path, modTime, modTime))
}

// selectIf is a conditional expression.
func selectIf[T any](condition bool, ifTrue, ifFalse T) T {
	if condition {
		return ifTrue
	}
	return ifFalse
}
