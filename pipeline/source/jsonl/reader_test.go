package jsonl_test

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
)

type parserFunc func(line *jsonl.Line, out *source.Sink) error

type statelessParser struct{ parse parserFunc }

func (p *statelessParser) Parse(line *jsonl.Line, out *source.Sink) error { return p.parse(line, out) }

// readContents replaces the file at path with contents, and reads it from checkpoint.
func readContents(t *testing.T, path, contents string, checkpoint []byte, parse parserFunc) []byte {
	t.Helper()
	if err := os.WriteFile(path, []byte(contents), 0o600); err != nil {
		t.Fatal(err)
	}
	read := jsonl.NewReader(func(source.File) jsonl.Parser { return &statelessParser{parse} })
	checkpoint, err := read(t.Context(), source.File{Path: path}, checkpoint, source.NewSink(sourcetest.NewRows(), 4096))
	if err != nil {
		t.Fatal(err)
	}
	return checkpoint
}

func TestReaderResumesOnlyAfterAppend(t *testing.T) {
	var logs bytes.Buffer
	defaultLogger := slog.Default()
	slog.SetDefault(slog.New(slog.NewJSONHandler(&logs, &slog.HandlerOptions{Level: slog.LevelDebug})))
	t.Cleanup(func() { slog.SetDefault(defaultLogger) })

	const line = `{"count":100}` + "\n"
	half := strings.Repeat(line, 500)
	for name, test := range map[string]struct {
		contents          string
		expectedLineCount int
		expectsLogRecord  bool
	}{
		"unchanged":           {half + line + half, 0, false},
		"appended":            {half + line + half + line, 1, false},
		"edited":              {half + `{"count":900}` + "\n" + half, 1001, true},
		"edited and appended": {half + `{"count":900}` + "\n" + half + line, 1002, true},
		"truncated":           {half, 500, true},
	} {
		t.Run(name, func(t *testing.T) {
			path, lineCount := filepath.Join(t.TempDir(), "log.jsonl"), 0
			countLine := func(*jsonl.Line, *source.Sink) error { lineCount++; return nil }
			checkpoint := readContents(t, path, half+line+half, nil, countLine)
			lineCount = 0
			logs.Reset()
			checkpoint = readContents(t, path, test.contents, checkpoint, countLine)
			readContents(t, path, test.contents, checkpoint, countLine)
			sourcetest.AssertEqual(t, test.expectedLineCount, lineCount)

			var record struct{ Path, Reason string }
			isLogged := json.Unmarshal(logs.Bytes(), &record) == nil && record.Path == path && record.Reason != ""
			sourcetest.AssertEqual(t, test.expectsLogRecord, isLogged)
		})
	}
}

func TestReaderAcceptsEveryLineTerminator(t *testing.T) {
	for _, terminator := range []string{"\n", "\r\n", "\r"} {
		lines := map[int64]string{}
		contents := strings.Join([]string{"\uFEFF{}", "", "[]", "1", ""}, terminator)
		readContents(t, filepath.Join(t.TempDir(), "log.jsonl"), contents, nil, func(line *jsonl.Line, out *source.Sink) error {
			lines[out.Line] = string(line.Bytes)
			return nil
		})
		sourcetest.AssertEqual(t, map[int64]string{1: "{}", 3: "[]", 4: "1"}, lines)
	}
}

func TestParserCanScanLargeRecordWhileHoldingOne(t *testing.T) {
	path, scannedBytes := filepath.Join(t.TempDir(), "log.jsonl"), 0
	readContents(t, path, strings.Repeat("x", source.BufferBytes+1)+"\n", nil, func(*jsonl.Line, *source.Sink) error {
		jsonl.ScanRelatedFile(context.Background(), source.File{Path: path}, &statelessParser{func(line *jsonl.Line, _ *source.Sink) error {
			scannedBytes += len(line.Bytes)
			return nil
		}})
		return nil
	})
	sourcetest.AssertEqual(t, source.BufferBytes+1, scannedBytes)
}
