package sample

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

var lastDay = time.Date(2026, 12, 27, 0, 0, 0, 0, time.UTC)

func generateHome(t *testing.T, opts Options) (string, ExpectedTotals) {
	t.Helper()
	if opts.End.IsZero() {
		opts.End = lastDay
	}
	dir := t.TempDir()
	expected, err := Generate(dir, opts)
	requireNoError(t, err)
	return dir, expected
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// walkLogs calls visit for each log in dir, with its relative path.
func walkLogs(t *testing.T, dir string, visit func(name string, data []byte, modTime time.Time)) {
	t.Helper()
	requireNoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(name, metadataDir) {
			return err
		}
		info, err := entry.Info()
		requireNoError(t, err)
		data, err := os.ReadFile(filepath.Join(dir, name))
		visit(name, data, info.ModTime())
		return err
	}))
}

func hashFiles(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	walkLogs(t, dir, func(name string, data []byte, modTime time.Time) {
		files[name] = fmt.Sprintf("%x %s", sha256.Sum256(data), modTime)
	})
	return files
}

func TestGenerateIsDeterministic(t *testing.T) {
	opts := Options{Shape: "demo", Seed: 7, Calls: 1500, Days: 50}
	first, _ := generateHome(t, opts)
	second, _ := generateHome(t, opts)
	if diff := cmp.Diff(hashFiles(t, first), hashFiles(t, second)); diff != "" {
		t.Errorf("equal options gave different homes:\n%s", diff)
	}
	opts.Seed++
	if other, _ := generateHome(t, opts); cmp.Equal(hashFiles(t, first), hashFiles(t, other)) {
		t.Error("another seed gave the same home")
	}
}

func TestEveryShapeMatchesExpectedTotals(t *testing.T) {
	if testing.Short() {
		t.Skip("generates and decodes every shape")
	}
	for _, shape := range ListShapes() {
		t.Run(shape, func(t *testing.T) {
			t.Parallel()
			opts := Options{Shape: shape, Seed: 3, Calls: 300}
			switch shape {
			case "demo":
				opts.Calls, opts.Days = 3000, 45
			case "huge", "forks":
				opts.Calls, opts.Days = 1000, 2
			}
			dir, expected := generateHome(t, opts)
			verifyTotals(t, dir, expected)
			calls := selectIf(shape == "rtk", expected.RTK.Commands, 0)
			for _, totals := range expected.Sources {
				calls += totals.Calls
			}
			if calls != int64(opts.Calls) {
				t.Errorf("generated %d calls, expected %d", calls, opts.Calls)
			}
			if shape == "huge" && (expected.Files != 1 || expected.Sources["claude"].Unlogged.Output == 0) {
				t.Errorf("expected one file with compactions, actual %d files and %+v", expected.Files, expected.Sources["claude"])
			}
		})
	}
}

func TestByteMix(t *testing.T) {
	if testing.Short() {
		t.Skip("generates 150 MB")
	}
	const size = 150e6
	dir, expected := generateHome(t, Options{Shape: "mix", Seed: 1, Bytes: size, Days: 14})
	kinds := map[string]float64{}
	var lines, files []float64
	walkLogs(t, dir, func(name string, data []byte, _ time.Time) {
		if !strings.HasSuffix(name, ".jsonl") {
			return
		}
		files = append(files, float64(len(data)))
		for line := range bytes.Lines(data) {
			lines = append(lines, float64(len(line)))
			for _, kind := range []string{`"type":"progress"`, `"type":"user"`, `"role":"assistant"`} {
				if bytes.Contains(line[:min(len(line), 300)], []byte(kind)) {
					kinds[kind] += 100 * float64(len(line)) / float64(expected.Bytes)
					break
				}
			}
		}
	})
	slices.Sort(lines)
	slices.Sort(files)
	for _, c := range []struct {
		name                        string
		actual, expected, tolerance float64
	}{
		{"bytes", float64(expected.Bytes), size, 0.1},
		{"files", float64(len(files)), 8000 * size / 2e9, 0.3},
		{"user share", kinds[`"type":"user"`], 59, 0.1},
		{"assistant share", kinds[`"role":"assistant"`], 20, 0.1},
		{"progress share", kinds[`"type":"progress"`], 19, 0.2},
		{"median line", lines[len(lines)/2], 730, 0.15},
		{"99th percentile line", lines[len(lines)*99/100], 27e3, 0.2},
		{"median file", files[len(files)/2], 10e3, 0.4},
	} {
		if ratio := c.actual / c.expected; ratio < 1-c.tolerance || ratio > 1+c.tolerance {
			t.Errorf("%s is %.0f, expected about %.0f", c.name, c.actual, c.expected)
		}
	}
}

func TestAddDayCreatesAndAppends(t *testing.T) {
	dir, _ := generateHome(t, Options{Shape: "demo", Seed: 2, Calls: 2000, Days: 40})
	before := hashFiles(t, dir)
	extended, err := AddDay(dir)
	requireNoError(t, err)
	verifyTotals(t, dir, extended)
	var added, appended int
	for name, state := range hashFiles(t, dir) {
		if previous, ok := before[name]; !ok {
			added++
		} else if previous != state && strings.HasPrefix(name, ".claude/projects/") {
			appended++
		}
	}
	if added == 0 || appended == 0 {
		t.Errorf("the day added %d files and appended to %d transcripts, expected some of each", added, appended)
	}
}

func TestNoTimestampIsAfterNow(t *testing.T) {
	now := time.Date(2026, 12, 23, 13, 30, 0, 0, time.FixedZone("", 9*3600))
	dir, _ := generateHome(t, Options{Shape: "demo", Calls: 1500, Days: 2, End: now, Now: now})
	timestampPattern, newest := regexp.MustCompile(`"timestamp":"([^"]+)"`), ""
	walkLogs(t, dir, func(_ string, data []byte, modTime time.Time) {
		newest = max(newest, formatTimestamp(modTime))
		for _, match := range timestampPattern.FindAllSubmatch(data, -1) {
			newest = max(newest, string(match[1]))
		}
	})
	if newest > formatTimestamp(now) || newest < formatTimestamp(now.Add(-5*time.Hour)) {
		t.Errorf("the newest time is %s, expected shortly before %s", newest, formatTimestamp(now))
	}
}

func TestGenerateReplacesOnlySampleHome(t *testing.T) {
	dir, _ := generateHome(t, Options{Shape: "pi", Calls: 20})
	opts := Options{Shape: "tiny", Calls: 5, End: lastDay}
	if expected, err := Generate(dir, opts); err != nil || expected.Files != 5 {
		t.Errorf("replacing a sample gave %d files and error %v, expected 5 and none", expected.Files, err)
	}
	requireNoError(t, os.RemoveAll(filepath.Join(dir, metadataDir)))
	if _, err := Generate(dir, opts); err == nil || len(hashFiles(t, dir)) != 5 {
		t.Errorf("a directory that is not a sample was modified: error %v", err)
	}
}

func TestParseSize(t *testing.T) {
	for input, expected := range map[string]int64{"2GB": 2e9, "0.5mb": 5e5, "1200": 1200, "": 0, "GB": 0, "-1MB": 0, "NaN": 0, "2GiB": 0} {
		if actual, err := ParseSize(input); actual != expected || (err != nil) != (expected == 0) {
			t.Errorf("ParseSize(%q) = %d, %v; expected %d", input, actual, err, expected)
		}
	}
}

func decodeJSON[T any](t *testing.T, name string, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil || !utf8.Valid(data) {
		t.Fatalf("%s contains invalid JSON (%v): %.200s", name, err, data)
	}
	return value
}
