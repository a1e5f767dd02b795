package kilo_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/kilo"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

// In cliDatabase, the session top runs a subagent, and its fork copies both sessions.
// The message cost of $0.75 includes the subagent's $0.25, and copies cost nothing.
const cliDatabase = `
	create table session (id, parent_id, directory, version, time_created);
	create table message (id, session_id, time_created, time_updated, data);
	create table part (message_id, session_id, data);
	insert into session values
		('top', null, '/work/shop', '7.11.6', 1797242400000), ('child', 'top', '/work/shop', '7.11.6', 1797242402000),
		('fork', null, '/work/shop', '7.11.6', 1797242409000), ('forked child', 'fork', '/work/shop', '7.11.6', 1797242409001);
	insert into message values
		('m1', 'top', 1797242401000, 1, '{"role":"assistant","modelID":"gpt","cost":0.75,"tokens":{"input":100}}'),
		('m2', 'child', 1797242402000, 1, '{"role":"user"}'),
		('m3', 'child', 1797242403000, 1, '{"role":"assistant","modelID":"gpt","cost":0.25,"tokens":{"input":50}}');
	insert into part values
		('m1', 'top', '{"type":"step-finish","cost":0.5,"tokens":{"input":100}}'),
		('m2', 'child', '{"type":"text","text":"look"}'),
		('m3', 'child', '{"type":"step-finish","cost":0.25,"tokens":{"input":50}}');
	insert into message
		select id || ' copy', iif(session_id = 'top', 'fork', 'forked child'), time_created, 1, json_replace(data, '$.cost', 0) from message;
	insert into part
		select message_id || ' copy', iif(session_id = 'top', 'fork', 'forked child'), json_replace(data, '$.cost', 0) from part;`

func readCLIDatabase(t *testing.T, fileName, statement string, args ...any) *sourcetest.Rows {
	path := ".local/share/kilo/" + fileName
	home := sourcetest.WriteHome(t, map[string]string{path: ""})
	db, err := sql.Open("sqlite", filepath.Join(home, path))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("pragma synchronous = off;"+cliDatabase+statement, args...); err != nil {
		t.Fatal(err)
	}
	return sourcetest.ReadHome(t, kilo.Adapter{}, home)
}

func TestCLICountsSubagentsAndForksOnce(t *testing.T) {
	for _, fileName := range []string{"kilo.db", "kilo-beta.db", "opencode-beta.db"} {
		rows := readCLIDatabase(t, fileName, "")
		var actual []string
		for _, call := range sourcetest.ListRecords[schema.UsageEvent](rows) {
			actual = append(actual, fmt.Sprintf("%s %s %d %v", call.SessionID, call.Scope, call.InputTokens, call.ReportedCostUSD.Value))
		}
		slices.Sort(actual)
		sourcetest.AssertEqual(t, []string{"top main 100 0.5", "top subagent 50 0.25"}, actual)
		sourcetest.AssertEqual(t, 1, len(sourcetest.ListRecords[schema.Message](rows)))
	}
}

func TestCLIDatabaseVariableIsRelativeToDataDirectory(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", "~/data")
	t.Setenv("KILO_DB", "other.sqlite")
	env := source.Env{Home: t.TempDir()}
	expected := source.Root{Path: env.JoinHome("data", "kilo", "other.sqlite")}
	if roots := (kilo.Adapter{}).ListRoots(env); !slices.Contains(roots, expected) {
		t.Errorf("roots %v do not include %v", roots, expected)
	}
}

// FuzzCLIDatabase checks that no message or part causes another message's call to be lost.
func FuzzCLIDatabase(f *testing.F) {
	f.Add(`{"role":"assistant","tokens":{"input":1,"output":2,"reasoning":1,"total":3}}`, `{"type":"step-finish","cost":1}`)
	f.Add(`{"role":"assistant"}`, `{"type":"tool","tool":"bash","callID":"c","state":{"status":"completed","input":{"command":"ls"}}}`)
	f.Fuzz(func(t *testing.T, message, part string) {
		rows := readCLIDatabase(t, "kilo.db", `
			insert into message values ('fuzzed', 'top', 1797242404000, 1, ?1); insert into part values ('fuzzed', 'top', ?2)`, message, part)
		if callCount := len(sourcetest.ListRecords[schema.UsageEvent](rows)); callCount < 2 {
			t.Errorf("%d calls, expected at least 2", callCount)
		}
	})
}

const extensionDirectory = ".vscode-server/data/User/globalStorage/kilocode.kilo-code/"

// The requests are of 11 and 12 November 2025, when Kilo began to include the cache in tokensIn.
const taskLog = `[
	{"ts":1762905599000,"say":"api_req_started","text":"{\"tokensIn\":500,\"tokensOut\":1,\"cacheReads\":100}"},
	{"ts":1762905599500,"ask":"command","text":"make test"},
	{"ts":1762905600000,"say":"api_req_started","text":"{\"tokensIn\":500,\"tokensOut\":2,\"cacheReads\":100}"}]`

func TestExtensionInputIncludesCacheFromKilosOwnDate(t *testing.T) {
	rows := sourcetest.ReadHome(t, kilo.Adapter{}, sourcetest.WriteHome(t, map[string]string{extensionDirectory + "tasks/t/ui_messages.json": taskLog}))
	sourcetest.AssertEqual(t, []string{"00 t main 400/100/0/2", "59 t main 500/100/0/1"}, rows.FormatCalls())
	sourcetest.AssertEqual(t, []string{"59 t main command shell make"}, rows.FormatToolCalls())
}

func TestCredentialFilesAreNeverOpened(t *testing.T) {
	home := sourcetest.WriteHome(t, map[string]string{extensionDirectory + "tasks/t/ui_messages.json": taskLog})
	sourcetest.AssertNeverOpened(t, kilo.Adapter{}, home, ".local/share/kilo/auth.json", ".config/kilo/kilo.json",
		extensionDirectory+"secrets.json", extensionDirectory+"settings/mcp_settings.json", extensionDirectory+"../state.vscdb")
}

// Each credential table is a view that fails when it is queried.
func TestCredentialTablesAreNeverRead(t *testing.T) {
	var statements string
	for _, table := range []string{"credential", "account", "control_account", "session_share"} {
		statements += "create view " + table + " as select * from missing_table;"
	}
	sourcetest.AssertEqual(t, 2, len(readCLIDatabase(t, "kilo.db", statements).FormatCalls()))
}

func FuzzTaskLog(f *testing.F) {
	sourcetest.Fuzz(f, kilo.Adapter{}, extensionDirectory+"tasks/t/ui_messages.json", taskLog)
}
