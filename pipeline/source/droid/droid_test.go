package droid_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/source/droid"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
)

const sessions = ".factory/sessions/-work-secret-shop/"

func TestFixtureRows(t *testing.T) {
	rows := sourcetest.NewIncrementalReader(t, droid.Adapter{}, sourcetest.NewFixtureHome(t, "droid"))()
	sourcetest.AssertEqual(t, nil, rows.FormatCalls())
	sourcetest.AssertEqual(t, []string{
		"02 aaaa1111 main Execute shell go bytes=5 failed",
		"11 bbbb2222 main parent=aaaa1111 Read read bytes=3",
	}, rows.FormatToolCalls())
	sourcetest.AssertEqual(t, []string{
		"01 aaaa1111 main framework",
		"01 aaaa1111 main prompt",
		"04 aaaa1111 main compaction",
		"10 bbbb2222 main parent=aaaa1111 prompt repeated",
	}, rows.FormatMessages())
	sourcetest.AssertEqual(t, []string{
		"04 aaaa1111 main claude-sonnet-4-5 100/300000/40/20",
		"12 bbbb2222 main parent=aaaa1111 gpt-5 7/0/0/5",
	}, rows.FormatTotals())
}

// The totals are added afterwards, because the client writes a total only with the messages that it covers.
func TestTranscriptsInPiecesDateLaterTotal(t *testing.T) {
	home := sourcetest.NewFixtureHome(t, "droid")
	path := filepath.Join(home, sessions, "aaaa1111.settings.json")
	sourcetest.AssertEqual(t, nil, os.Remove(filepath.Join(home, sessions, "bbbb2222.settings.json")))
	sourcetest.AssertEqual(t, nil, os.Rename(path, path+".tmp"))
	sourcetest.AssertEqual(t, 2, len(sourcetest.ReadHome(t, droid.Adapter{}, home).FormatToolCalls()))
	readRows := sourcetest.NewIncrementalReader(t, droid.Adapter{}, home)
	sourcetest.AssertEqual(t, nil, readRows().FormatTotals())
	sourcetest.AssertEqual(t, nil, os.Rename(path+".tmp", path))
	sourcetest.AssertEqual(t, []string{"04 aaaa1111 main claude-sonnet-4-5 100/300000/40/20"}, readRows().FormatTotals())
}

func TestTotalWithoutTranscriptHasFileTime(t *testing.T) {
	home := sourcetest.WriteHome(t, map[string]string{sessions + "s.settings.json": `{"model":"custom:gpt-5-12","tokenUsage":{"inputTokens":"4"}}`})
	modifiedAt := time.Date(2026, 12, 20, 10, 0, 42, 0, time.UTC)
	sourcetest.AssertEqual(t, nil, os.Chtimes(filepath.Join(home, sessions, "s.settings.json"), modifiedAt, modifiedAt))
	sourcetest.AssertEqual(t, []string{"42 s main gpt-5 4/0/0/0"}, sourcetest.ReadHome(t, droid.Adapter{}, home).FormatTotals())
}

func TestCredentialsAreNeverOpened(t *testing.T) {
	sourcetest.AssertNeverOpened(t, droid.Adapter{}, sourcetest.NewFixtureHome(t, "droid"),
		".factory/settings.json", ".factory/auth.json", ".factory/auth.v2.key")
}

func FuzzTranscript(f *testing.F) {
	sourcetest.FuzzFixtureFile(f, droid.Adapter{}, sessions+"bbbb2222.jsonl")
}

func FuzzSettings(f *testing.F) {
	sourcetest.FuzzFixtureFile(f, droid.Adapter{}, sessions+"bbbb2222.settings.json")
}
