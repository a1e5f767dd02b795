package qwen_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/qwen"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
)

const chats = ".qwen/projects/-work-secret-shop/chats/"

func TestFixtureRows(t *testing.T) {
	rows := sourcetest.ReadHome(t, qwen.Adapter{}, sourcetest.NewFixtureHome(t, "qwen"))
	sourcetest.AssertEqual(t, []string{
		"02 aaaa1111 main qwen3-coder-plus 400/600/0/50 reasoning=20",
		"04 aaaa1111 subagent agent=explore-1 type=explore qwen3-coder-plus 300/0/0/15 reasoning=5",
		"11 aaaa1111 auxiliary type=compaction qwen3-coder-plus 200/0/0/70",
		"20 bbbb2222 main parent=aaaa1111 qwen3-coder-plus 1000/1000/0/9",
		"30 cccc3333 subagent agent=general-purpose-x type=general-purpose qwen3-coder-plus 80/0/0/8",
	}, rows.FormatCalls())
	sourcetest.AssertEqual(t, []string{
		"02 aaaa1111 main agent other bytes=2",
		"02 aaaa1111 main run_shell_command shell go bytes=5 failed",
		"04 aaaa1111 subagent agent=explore-1 type=explore read_file read",
		"31 cccc3333 subagent agent=general-purpose-x run_shell_command shell git bytes=12",
	}, rows.FormatToolCalls())
	sourcetest.AssertEqual(t, []string{
		"01 aaaa1111 main prompt",
		"12 aaaa1111 main compaction",
		"14 aaaa1111 main prompt repeated",
	}, rows.FormatMessages())
	sourcetest.AssertEqual(t, []string{
		"08 aaaa1111 main qwen3-coder-plus 1100/700/0/95",
		"13 aaaa1111 main qwen3-coder-plus 200/0/0/70",
	}, rows.FormatTotals())
}

// Otherwise the parent's run totals would count the copied call a second time.
func TestCopyBelongsToDeletedParent(t *testing.T) {
	home := sourcetest.NewFixtureHome(t, "qwen")
	sourcetest.AssertEqual(t, nil, os.Remove(filepath.Join(home, chats, "aaaa1111.telemetry.json")))
	calls := sourcetest.ReadHome(t, qwen.Adapter{}, home).FormatCalls()
	sourcetest.AssertEqual(t, "02 aaaa1111 main copy qwen3-coder-plus 400/600/0/50 reasoning=20", calls[0])
}

func TestCredentialsAreNeverOpened(t *testing.T) {
	sourcetest.AssertNeverOpened(t, qwen.Adapter{}, sourcetest.NewFixtureHome(t, "qwen"),
		".qwen/oauth_creds.json", ".qwen/subscription_credentials.json", ".qwen/mcp-oauth-tokens.json", ".qwen/.env", ".qwen/settings.json")
}

func FuzzTranscript(f *testing.F) {
	sourcetest.FuzzFixtureFile(f, qwen.Adapter{}, chats+"aaaa1111.jsonl")
}

func FuzzTelemetry(f *testing.F) {
	sourcetest.FuzzFixtureFile(f, qwen.Adapter{}, chats+"aaaa1111.telemetry.json")
}

func FuzzRunTotals(f *testing.F) {
	sourcetest.FuzzFixtureFile(f, qwen.Adapter{}, ".qwen/usage_record.jsonl")
}
