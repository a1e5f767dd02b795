package amp_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/amp"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

const threadPath = ".local/share/amp/threads/T-aaaa1111.json"

func TestFixtureRows(t *testing.T) {
	rows := sourcetest.ReadHome(t, amp.Adapter{}, sourcetest.NewFixtureHome(t, "amp"))
	sourcetest.AssertEqual(t, []string{
		"01 T-aaaa1111 auxiliary type=title-generation claude-sonnet-4-5 50/0/0/5 usd=0.0025",
		"02 T-aaaa1111 main claude-sonnet-4-5 9/1000/200/30 usd=0.015",
		"04 T-aaaa1111 main gpt-5 700/500/0/40 usd=0.02",
		"06 T-aaaa1111 main claude-sonnet-4-5 11/0/0/60 usd=0.03",
		"11 T-bbbb2222 main parent=T-aaaa1111 2/0/80/7",
	}, rows.FormatCalls())
	sourcetest.AssertEqual(t, []string{
		"02 T-aaaa1111 main Bash shell go bytes=5 failed",
	}, rows.FormatToolCalls())
	sourcetest.AssertEqual(t, []string{
		"01 T-aaaa1111 main prompt",
		"11 T-bbbb2222 main parent=T-aaaa1111 prompt repeated",
	}, rows.FormatMessages())
}

func TestProjectIsDecodedFromURI(t *testing.T) {
	call := sourcetest.ListRecords[schema.UsageEvent](sourcetest.ReadHome(t, amp.Adapter{}, sourcetest.NewFixtureHome(t, "amp")))[0]
	sourcetest.AssertEqual(t, []string{"/work/secret shop", "secret-branch", "0.0.1"}, []string{call.Project, call.GitBranch, call.ClientVersion})
}

// The ledger keeps the events of removed messages, but without their cache counts and message keys.
func TestTruncatedThreadKeepsItsCalls(t *testing.T) {
	home := sourcetest.NewFixtureHome(t, "amp")
	readRows, path := sourcetest.NewIncrementalReader(t, amp.Adapter{}, home), filepath.Join(home, threadPath)
	expected := readRows().FormatCalls()
	data, err := os.ReadFile(path)
	sourcetest.AssertEqual(t, nil, err)
	truncated := regexp.MustCompile(`(?m)^\{"role".*\n`).ReplaceAll(data, nil)
	sourcetest.AssertEqual(t, nil, os.WriteFile(path, truncated, 0o600))
	sourcetest.AssertEqual(t, expected, readRows().FormatCalls())
}

func TestCredentialsAreNeverOpened(t *testing.T) {
	sourcetest.AssertNeverOpened(t, amp.Adapter{}, sourcetest.NewFixtureHome(t, "amp"),
		".local/share/amp/secrets.json", ".local/share/amp/history.jsonl")
}

func FuzzThread(f *testing.F) {
	sourcetest.FuzzFixtureFile(f, amp.Adapter{}, threadPath)
}
