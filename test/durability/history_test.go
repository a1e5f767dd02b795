package durability

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/registry"
	"github.com/tokenlake/tokenlake/schema"
)

var historyCount = flag.Int("histories", 2, "how many random histories to try for each kind of log")

// TestRandomHistories applies random mutations to logs between runs. The lake must equal that
// of one run over a copy of every state that a run read. The files of a second lake are also corrupted.
func TestRandomHistories(t *testing.T) {
	for _, adapter := range registry.Adapters {
		if len(logsBySource[adapter.Describe().Name]) == 0 {
			t.Errorf("%s has no entry in logsBySource", adapter.Describe().Name)
		}
		for i, write := range logsBySource[adapter.Describe().Name] {
			t.Run(fmt.Sprint(adapter.Describe().Name, "-", i), func(t *testing.T) {
				t.Parallel()
				logs := t.TempDir()
				write(t, logs)
				for seed := range uint64(chooseByTestMode(*historyCount, 1)) {
					t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) { newHistory(t, adapter, logs, seed).run() })
				}
			})
		}
	}
}

type history struct {
	*testing.T
	*rand.Rand
	adapter    source.Adapter
	home, lake string
	// corruptedLake reads the same logs as lake, and its files are corrupted at random.
	corruptedLake string
	fileVersions  map[string][][]byte // by path, every version that a file of corruptedLake has had
	finalContents map[string][]byte   // each file's complete content, by path
	clock         time.Time
}

func newHistory(t *testing.T, adapter source.Adapter, logs string, seed uint64) *history {
	h := &history{
		T: t, Rand: rand.New(rand.NewPCG(seed, 0)), adapter: adapter, home: t.TempDir(), lake: t.TempDir(),
		corruptedLake: t.TempDir(), fileVersions: map[string][][]byte{},
		finalContents: map[string][]byte{}, clock: logsEnd.AddDate(0, 0, 2),
	}
	requireNoError(t, fs.WalkDir(os.DirFS(logs), ".", func(rel string, entry fs.DirEntry, err error) error {
		if path := filepath.Join(h.home, rel); err == nil && !entry.IsDir() && adapter.MatchesFileName(entry.Name()) {
			if h.write(path, requireValue(os.ReadFile(filepath.Join(logs, rel)))); h.IntN(2) == 0 && !isDocument(path) {
				h.truncate(path)
			}
		}
		return err
	}))
	return h
}

func (h *history) run() {
	var snapshots []string
	var before rows
	for range chooseByTestMode(5, 3) {
		options := newIngestOptions(h.adapter, h.home)
		// One run in four is so late that it keeps no checkpoint of a small log.
		runAt := h.clock.AddDate(0, 0, 8*(h.IntN(4)/3))
		options.Now = func() time.Time { return runAt }
		options.BatchRows = 20 + h.IntN(200)
		h.applyRandomCorruption()
		newIngestTask(options).run(h, h.lake)
		h.ingestAfterCorruption(options)
		current := readAllRows(h, h.lake)
		requireKeysKept(h, "after a run", before, current)
		before, snapshots = current, append(snapshots, h.TempDir())
		copyTree(h, h.home, snapshots[len(snapshots)-1])
		for range 4 {
			h.applyRandomMutation()
		}
	}
	singleRunLake := h.TempDir()
	newIngestTask(newIngestOptions(h.adapter, snapshots...)).run(h, singleRunLake)
	expected := stripLocations(readAllRows(h, singleRunLake))
	if len(expected) == 0 {
		h.Skip("no row was ever seen")
	}
	requireEqualRows(h, "at the end", expected, stripLocations(before))
}

// stripLocations removes the values that depend on the path of a log, because the snapshots have other paths.
func stripLocations(all rows) rows {
	for key, record := range all {
		// Each check of a missing flag is a separate observation, which depends on the directory's time.
		mode, isMode := record.(*schema.CavemanMode)
		if record.Table() == schema.SkippedRecords || isMode && mode.Evidence == schema.EvidenceNoFlag {
			delete(all, key)
		}
		for _, c := range record.Table().Columns {
			switch c.Name {
			case "file":
				*c.TextCell(schema.NewRow(record)) = ""
			case "line":
				*c.OptIntCell(schema.NewRow(record)) = schema.Opt[int64]{}
			}
		}
	}
	return all
}

var mutations = []struct {
	name   string
	weight int
	apply  func(h *history, path string)
}{
	{"append", 5, (*history).appendBytes},
	{"truncate", 1, (*history).truncate},
	{"rewrite", 1, (*history).rewrite},
	{"compress", 1, (*history).compress},
	{"fork", 1, (*history).fork},
	{"copy", 1, (*history).copy},
	{"move", 1, func(h *history, path string) { h.copy(path); h.delete(path) }},
	{"delete", 1, (*history).delete},
	{"delete the cursors", 1, func(h *history, _ string) {
		requireNoError(h, os.RemoveAll(filepath.Join(h.lake, "_state", "cursors")))
	}},
}

func (h *history) applyRandomMutation() {
	paths := slices.Sorted(maps.Keys(h.finalContents))
	for len(paths) > 0 {
		if mutation, path := mutations[h.IntN(len(mutations))], paths[h.IntN(len(paths))]; h.IntN(5) < mutation.weight {
			h.Log(mutation.name, strings.TrimPrefix(path, h.home))
			mutation.apply(h, path)
			return
		}
	}
}

func isDatabase(path string) bool {
	return slices.Contains([]string{".db", ".sqlite"}, filepath.Ext(path))
}
func isDocument(path string) bool { return !isDatabase(path) && filepath.Ext(path) != ".jsonl" }

// write gives each change a later modification time.
func (h *history) write(path string, data []byte) {
	writeFile(h, path, data)
	if h.finalContents[path] == nil {
		h.finalContents[path] = data
	}
	h.touch(path)
}

func (h *history) touch(path string) {
	h.clock = h.clock.Add(time.Second)
	requireNoError(h, os.Chtimes(path, h.clock, h.clock))
}

// appendBytes adds part of the remaining contents, and usually stops in the middle of a line.
func (h *history) appendBytes(path string) {
	contents := h.finalContents[path]
	if size := int(requireValue(os.Stat(path)).Size()); !isDatabase(path) && size < len(contents) && h.IntN(3) > 0 {
		contents = contents[:size+h.IntN(len(contents)-size)]
	}
	h.write(path, contents)
}

func (h *history) truncate(path string) {
	if isDatabase(path) {
		h.deleteRows(path, ">")
		return
	}
	if filepath.Base(path) == ".project_root" { // a part of it would name another project
		return
	}
	data := requireValue(os.ReadFile(path))
	h.write(path, data[:h.IntN(len(data)+1)])
}

// rewrite prunes a database's oldest rows, or takes some lines out of a log.
func (h *history) rewrite(path string) {
	if isDatabase(path) {
		h.deleteRows(path, "<")
	} else if lines := bytes.SplitAfter(h.finalContents[path], []byte("\n")); len(lines) > 2 && !isDocument(path) {
		from := 1 + h.IntN(len(lines)-2)
		h.finalContents[path] = bytes.Join(slices.Delete(lines, from, from+1+h.IntN(len(lines)-from-1)), nil)
		h.write(path, h.finalContents[path])
	}
}

func (h *history) deleteRows(path, operator string) {
	db := requireValue(sql.Open("sqlite", path+"?_pragma=synchronous(off)"))
	fraction := h.Float64()
	for _, table := range []string{"commands", "hook_decisions", "transcript_events", "assistant_usage_events", "message"} { // each database has some of these
		_, _ = db.ExecContext(h.Context(), fmt.Sprintf("delete from %[1]s where rowid %s (select max(rowid) * ? from %[1]s)", table, operator), fraction)
	}
	requireNoError(h, db.Close())
	h.touch(path)
}

func (h *history) compress(path string) {
	if isDatabase(path) || isDocument(path) {
		return
	}
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	requireValue(w.Write(requireValue(os.ReadFile(path))))
	requireNoError(h, w.Close())
	writeFile(h, path+".gz", compressed.Bytes())
	h.touch(path + ".gz")
	h.delete(path)
}

// copy puts the file under the same name into a directory beside its own.
func (h *history) copy(path string) {
	target := filepath.Join(filepath.Dir(path)+"-copy", filepath.Base(path))
	h.finalContents[target] = h.finalContents[path]
	h.write(target, requireValue(os.ReadFile(path)))
}

var sessionInName = regexp.MustCompile(`[0-9a-f]{8}`)

// fork repeats a session's records under another session id.
func (h *history) fork(path string) {
	ids := sessionInName.FindAllString(filepath.Base(path), 1)
	if ids == nil || isDatabase(path) {
		return
	}
	id := fmt.Sprintf("%08x", h.Uint32())
	target := filepath.Join(filepath.Dir(path), strings.Replace(filepath.Base(path), ids[0], id, 1))
	h.write(target, bytes.ReplaceAll(requireValue(os.ReadFile(path)), []byte(ids[0]), []byte(id)))
}

func (h *history) delete(path string) {
	requireNoError(h, os.Remove(path))
	delete(h.finalContents, path)
}
