package opencode_test

import (
	"os"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

func TestParallelSessionsInOneMillisecondAreDistinct(t *testing.T) {
	// Sessions a and b log equal responses at the same time, and fork copies the response of a.
	createdSeconds := map[string]int{"a": 0, "b": 0, "fork": 9}
	v1Response, v1Shell := formatV1Response(1, v1Tokens), formatV1Shell("completed", `"output":"x"`)
	for name, read := range map[string]func(*testing.T) *sourcetest.Rows{
		"JSON files": func(t *testing.T) *sourcetest.Rows {
			files := map[string]string{}
			for id, second := range createdSeconds {
				files[storageDirectory+"session/p/"+id+".json"] = formatRecord(second)
				files[storageDirectory+"message/"+id+"/m"+id+".json"] = v1Response
				files[storageDirectory+"part/m"+id+"/p.json"] = v1Shell
			}
			return readFiles(t, files)
		},
		"version 1, with a read after each session": func(t *testing.T) (rows *sourcetest.Rows) {
			c := newFakeClient(t, v1Tables, nil)
			read := sourcetest.NewIncrementalReader(t, adapter, c.home)
			for _, id := range []string{"a", "fork", "b"} {
				c.addV1Session(id, "", createdSeconds[id])
				c.putV1Message(id, "m"+id, v1Response, v1Shell)
				rows = read()
			}
			return rows
		},
		"version 2": func(t *testing.T) *sourcetest.Rows {
			c := newFakeClient(t, v2Tables, nil)
			for id, second := range createdSeconds {
				c.addV2Session(id, "", "", second)
				c.addV2Message(id, "m"+id, "assistant",
					formatV2Response(1, v2Tokens, `"content":[{"type":"tool","id":"call_0","state":{"status":"completed"}}]`))
			}
			return c.read()
		},
	} {
		t.Run(name, func(t *testing.T) {
			rows := read(t)
			sourcetest.AssertEqual(t, []string{"a", "b"}, formatRows(rows, func(e schema.UsageEvent) []any { return []any{e.SessionID} }))
			sourcetest.AssertEqual(t, []string{"a", "b"}, formatRows(rows, func(c schema.ToolCall) []any { return []any{c.SessionID} }))
		})
	}
}

func TestKeysOfUnsharedTimesAreStable(t *testing.T) {
	c := newFakeClient(t, v1Tables, nil)
	for id, second := range map[string]int{"original": 0, "fork": 9} {
		c.addV1Session(id, "", second)
		c.putV1Message(id, id, formatV1Response(1, v1Tokens))
	}
	expected := schema.NewID("opencode", "1772445601000", "openai", "gpt", "10", "300", "40", "20", "5")
	sourcetest.AssertEqual(t, []string{expected.String()}, formatRows(c.read(), func(e schema.UsageEvent) []any { return []any{e.ID.String()} }))
}

// The credential tables' pages are overwritten, so any query of them would fail the read.
func TestCredentialsAreNeverRead(t *testing.T) {
	c := newFakeClient(t, v1Tables+v2Tables+`
		create table credential (id, value); insert into credential values (1, 'secret');
		create table account (id, access_token, refresh_token, token_expiry); insert into account values (1, 'secret', 'secret', 1);
		create table control_account (email, access_token); insert into control_account values ('a@example.com', 'secret');
		create table session_share (session_id, secret); insert into session_share values ('s', 'secret');`,
		map[string]string{dataDirectory + "auth.json": "not JSON, so a read would report it"})
	c.putV1Message("s", "m1", formatV1Response(1, v1Tokens))
	c.addV2Message("s", "m2", "assistant", formatV2Response(2, v2Tokens))

	var pageSize, firstPage, lastPage int
	requireNoError(t, c.db.QueryRow(`
		select page_size, min(rootpage), max(rootpage) from sqlite_master, pragma_page_size
		where name in ('credential', 'account', 'control_account', 'session_share')`).Scan(&pageSize, &firstPage, &lastPage))
	requireNoError(t, c.db.Close())
	data, err := os.ReadFile(c.path)
	requireNoError(t, err)
	clear(data[(firstPage-1)*pageSize : lastPage*pageSize])
	requireNoError(t, os.WriteFile(c.path, data, 0o600))

	rows := c.read()
	sourcetest.AssertEqual(t, 2, len(formatAttributions(rows)))
	sourcetest.AssertEqual(t, nil, sourcetest.ListRecords[schema.SkippedRecord](rows))
}

func TestUnknownTablesThatMayHoldCallsAreReported(t *testing.T) {
	for table, expectsError := range map[string]bool{
		"session_v3 as select 1 as id":                    true,
		"turn as select 1 as session_id, 1 as data":       true,
		`"message_"" " as select 1 as tokens_input`:       true,
		"turn (session_id, data)":                         false,
		"todo as select 1 as session_id, 1 as content":    false,
		"permission as select 1 as project_id, 1 as data": false,
		"mcp_auth as select 1 as id, 1 as tokens":         false,
	} {
		t.Run(table, func(t *testing.T) {
			c := newFakeClient(t, v2Tables+"create table "+table, nil)
			c.addV2Message("s", "m", "assistant", formatV2Response(1, v2Tokens))
			rows, file := sourcetest.NewRows(), source.File{Path: c.path}
			out := source.NewSink(rows, 64)
			_, err := adapter.ListInputs([]source.Tree{{Files: []source.File{file}}})[0].Read(t.Context(), file, nil, out)
			sourcetest.AssertEqual(t, expectsError, err != nil)
			sourcetest.AssertEqual(t, 1, len(formatAttributions(rows)))
		})
	}
}
