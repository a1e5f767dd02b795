package kimi_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/kimi"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

const (
	cliSession  = ".kimi/sessions/4519165e64913b14e44b17b59434358f/aaaa1111/"
	codeSession = ".kimi-code/sessions/wd_shop/session_dddd4444/"
)

func TestFixtureRows(t *testing.T) {
	rows := sourcetest.ReadHome(t, kimi.Adapter{}, sourcetest.NewFixtureHome(t, "kimi"))
	sourcetest.AssertEqual(t, []string{
		"02 aaaa1111 main 1/100/10/11",
		"04 aaaa1111 subagent agent=Task:1 2/100/10/12",
		"05 aaaa1111 subagent agent=a41c type=explore 3/100/10/13",
		"10 bbbb2222 main 4/100/10/14",
		"22 session_dddd4444 main kimi-k2.6 6/100/10/16",
		"26 session_dddd4444 auxiliary type=compaction kimi-k2.6 7/100/10/17",
		"27 session_dddd4444 subagent agent=agent-0 kimi-for-coding 8/100/10/18",
		"31 session_cccc3333 auxiliary parent=session_dddd4444 type=prediction kimi-k2.6 9/100/10/19",
	}, rows.FormatCalls())
	sourcetest.AssertEqual(t, []string{
		"02 aaaa1111 main Shell shell go bytes=5 failed",
		"06 aaaa1111 subagent agent=a41c type=explore Grep search",
		"23 session_dddd4444 main Read read bytes=3",
	}, rows.FormatToolCalls())
	sourcetest.AssertEqual(t, []string{
		"01 aaaa1111 main prompt",
		"08 aaaa1111 main prompt repeated",
		"21 session_dddd4444 main prompt",
		"26 session_dddd4444 main compaction",
	}, rows.FormatMessages())
}

func TestEveryCallGetsProjectWhenStateArrivesLate(t *testing.T) {
	home := sourcetest.NewFixtureHome(t, "kimi")
	readRows, path := sourcetest.NewIncrementalReader(t, kimi.Adapter{}, home), filepath.Join(home, codeSession, "state.json")
	sourcetest.AssertEqual(t, nil, os.Rename(path, path+".tmp"))
	readRows()
	sourcetest.AssertEqual(t, nil, os.Rename(path+".tmp", path))
	for _, call := range sourcetest.ListRecords[schema.UsageEvent](readRows()) {
		sourcetest.AssertEqual(t, "/work/secret-shop", call.Project)
	}
}

func TestCredentialsAreNeverOpened(t *testing.T) {
	sourcetest.AssertNeverOpened(t, kimi.Adapter{}, sourcetest.NewFixtureHome(t, "kimi"),
		".kimi/config.toml", ".kimi/mcp.json", ".kimi/credentials/kimi-code.json", ".kimi-code/config.toml", ".kimi-code/oauth/kimi-code.json")
}

func FuzzCLILog(f *testing.F) {
	sourcetest.FuzzFixtureFile(f, kimi.Adapter{}, cliSession+"wire.jsonl")
}

func FuzzCodeLog(f *testing.F) {
	sourcetest.FuzzFixtureFile(f, kimi.Adapter{}, codeSession+"agents/main/wire.jsonl")
}
