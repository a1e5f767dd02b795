package caveman

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

const (
	logLines = `{"ts":1780000000000,"mode":"full","prev":null}
{"ts":1780000060000,"mode":null,"prev":"full","session_id":"s1"}
{"ts":1780000120000,"mode":"off"}
{"ts":1780000180000,"mode":"secret words","prev":null}
{"ts":"1780000240000","mode":"lite","prev":null}
{"mode":"lite","prev":null}
{"ts":17800
{"ts":1780000300000,"mode":"megacave","prev":"off"}
`
	historyLines = `{"ts":1780000000000,"mode":"full","model":"m","output_tokens":70,"est_saved_tokens":130,"est_saved_usd":0.5}
{"ts":1780000060000,"session_id":"s1","mode":null,"turns":3,"output_tokens":60,"cache_read_input_tokens":9,"output_tokens_by_mode":{"none":10,"caveman":20,"new":25},"unattributed_output_tokens":5}
`
)

var modificationTime = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writeHome returns a home directory whose files all have modificationTime.
func writeHome(t *testing.T, files map[string]string) string {
	t.Helper()
	home := sourcetest.WriteHome(t, files)
	requireNoError(t, filepath.WalkDir(home, func(path string, _ os.DirEntry, _ error) error {
		return os.Chtimes(path, modificationTime, modificationTime)
	}))
	return home
}

func formatModes(rows *sourcetest.Rows) []string {
	var lines []string
	for _, m := range sourcetest.ListRecords[schema.CavemanMode](rows) {
		lines = append(lines, strings.Join(strings.Fields(
			fmt.Sprintln(m.OccurredAt.UTC().Format("01-02 15:04"), m.Evidence, m.SessionID, m.PreviousMode, m.Mode)), " "))
	}
	return lines
}

func TestModeLog(t *testing.T) {
	rows := sourcetest.ReadHome(t, Adapter{}, writeHome(t, map[string]string{".claude/" + logFileName: logLines}))
	sourcetest.AssertEqual(t, []string{
		"05-28 20:26 log none full",
		"05-28 20:27 log s1 full none",
		"05-28 20:28 log none none",
		"05-28 20:31 log none megacave",
		"06-01 12:00 no-flag none",
	}, formatModes(rows))

	var skipped []string
	for _, s := range sourcetest.ListRecords[schema.SkippedRecord](rows) {
		skipped = append(skipped, fmt.Sprint(s.Line.Value, " ", s.Reason))
	}
	sourcetest.AssertEqual(t, []string{
		"4 not a mode that caveman has", "5 a field has an unexpected type", "6 ts is missing", "7 not valid JSON",
	}, skipped)
}

func TestFlags(t *testing.T) {
	const flag, sessions = ".claude/" + flagFileName, ".claude/" + sessionsDirName + "/"
	for name, c := range map[string]struct {
		files    map[string]string
		expected []string
	}{
		"trimmed and lowercased": {map[string]string{flag: " FULL\n"}, []string{"06-01 12:00 flag full"}},
		"invalid":                {map[string]string{flag: "fuller"}, []string{"06-01 12:00 no-flag none"}},
		"too long":               {map[string]string{flag: "full" + strings.Repeat(" ", 61)}, []string{"06-01 12:00 no-flag none"}},
		"mode to restore":        {map[string]string{flag + ".prev": "full"}, []string{"06-01 12:00 no-flag none"}},
		"never installed":        {map[string]string{".claude/A.md": "a", ".claude/A.original.md": "aaa", ".claude/a.mode": "full"}, nil},
		"of sessions": {
			map[string]string{flag: "lite", sessions + "s1.mode": "off", sessions + "s2.mode": "?", sessions + "s3.mode.prev": "full"},
			[]string{"06-01 12:00 flag s1 none", "06-01 12:00 flag lite"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			rows := sourcetest.ReadHome(t, Adapter{}, writeHome(t, c.files))
			sourcetest.AssertEqual(t, c.expected, formatModes(rows))
			sourcetest.AssertEqual(t, 0, len(sourcetest.ListRecords[schema.CavemanMemoryPair](rows)))
		})
	}
}

func TestLinksAreNotFollowed(t *testing.T) {
	home := writeHome(t, map[string]string{".claude/mode": "full", ".claude/log": logLines})
	requireNoError(t, os.Symlink("mode", filepath.Join(home, ".claude", flagFileName)))
	requireNoError(t, os.Symlink("log", filepath.Join(home, ".claude", logFileName)))
	sourcetest.AssertEqual(t, nil, formatModes(sourcetest.ReadHome(t, Adapter{}, home)))
}

func TestDeletedFlagIsRecordedWithoutOtherStateFiles(t *testing.T) {
	home := writeHome(t, map[string]string{".claude/settings.json": "{}"})
	rows := sourcetest.ReadHome(t, Adapter{}, home)
	flag := source.File{Path: filepath.Join(home, ".claude", flagFileName)}
	_, err := newMissingFlagReader(false)(t.Context(), flag, flagExistsCheckpoint, source.NewSink(rows, 64))
	requireNoError(t, err)
	sourcetest.AssertEqual(t, []string{"06-01 12:00 no-flag none"}, formatModes(rows))
}

func TestHistory(t *testing.T) {
	rows := sourcetest.ReadHome(t, Adapter{}, writeHome(t, map[string]string{".claude/" + historyFileName: historyLines}))
	actual := sourcetest.ListRecords[schema.CavemanSnapshot](rows)
	for i := range actual {
		actual[i].ID, actual[i].IngestMetadata = schema.ID{}, schema.IngestMetadata{}
	}
	some := schema.Some[int64]
	sourcetest.AssertEqual(t, []schema.CavemanSnapshot{{
		OccurredAt: schema.UnixMilli(1780000000000), Mode: "full", Model: "m", OutputTokens: some(70),
		ReportedSavedTokens: some(130), ReportedSavedUSD: schema.Some(0.5),
	}, {
		OccurredAt: schema.UnixMilli(1780000060000), SessionID: "s1", Mode: "none", Turns: some(3), OutputTokens: some(60),
		CacheReadTokens: some(9), OutputByMode: `{"caveman":20,"none":10}`, UnattributedTokens: some(30),
	}}, actual)
}

func TestMemoryPairs(t *testing.T) {
	home := writeHome(t, map[string]string{
		".claude/" + flagFileName: "full",
		".claude/CLAUDE.md":       "12", ".claude/CLAUDE.original.md": "123456",
		".claude/LONE.original.md": "1", ".claude/OTHER.md": "1",
		"app/NOTES.md": "123", ".local/share/caveman-compress/backups/app/NOTES.original.md": "1234",
		"far/FAR.md": "1", "far/FAR.original.md": "12",
	})
	t.Chdir(filepath.Join(home, "app"))
	var actual []string
	for _, pair := range sourcetest.ListRecords[schema.CavemanMemoryPair](sourcetest.ReadHome(t, Adapter{}, home)) {
		actual = append(actual, fmt.Sprint(filepath.Base(pair.File), " ", pair.OriginalBytes, pair.CurrentBytes))
	}
	sourcetest.AssertEqual(t, []string{"CLAUDE.md 6 2", "NOTES.md 4 3"}, actual)
}

func TestBackupDirectoryWithDigest(t *testing.T) {
	home := writeHome(t, map[string]string{".claude/" + flagFileName: "full", ".claude/CLAUDE.md": "12"})
	resolved, err := filepath.EvalSymlinks(filepath.Join(home, ".claude"))
	requireNoError(t, err)
	digest := sha256.Sum256([]byte(resolved))
	for dir, size := range map[string]int{
		"AppData/Local/caveman-compress/backups/.claude-" + hex.EncodeToString(digest[:])[:12]: 9,
		".local/share/caveman-compress/backups/.claude-0123456789ab":                           7, // another directory of that name
		".local/share/caveman-compress/backups/.claude":                                        5, // the older layout
	} {
		requireNoError(t, os.MkdirAll(filepath.Join(home, dir), 0o700))
		requireNoError(t, os.WriteFile(filepath.Join(home, dir, "CLAUDE.original.md"), make([]byte, size), 0o600))
	}
	pairs := sourcetest.ListRecords[schema.CavemanMemoryPair](sourcetest.ReadHome(t, Adapter{}, home))
	if len(pairs) != 1 || pairs[0].OriginalBytes != 9 {
		t.Errorf("actual %+v, expected one original of 9 bytes", pairs)
	}
}

func FuzzModeLog(f *testing.F) { sourcetest.Fuzz(f, Adapter{}, ".claude/"+logFileName, logLines) }
func FuzzHistory(f *testing.F) {
	sourcetest.Fuzz(f, Adapter{}, ".claude/"+historyFileName, historyLines)
}
func FuzzFlag(f *testing.F) { sourcetest.Fuzz(f, Adapter{}, ".claude/"+flagFileName, "full\n") }
