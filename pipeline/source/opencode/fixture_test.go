package opencode_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source/opencode"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

const (
	dataDirectory    = ".local/share/opencode/"
	storageDirectory = dataDirectory + "storage/"

	// The total of 375 shows that the output count excludes reasoning.
	v1Tokens = `"input":10,"output":20,"reasoning":5,"cache":{"read":300,"write":40},"total":375`
	v2Tokens = `"input":10,"output":20,"reasoning":5,"cache":{"read":300,"write":40}`

	v1Tables = `
		create table session (id text primary key, parent_id, directory, version, time_created);
		create table message (id text primary key, session_id, time_created, time_updated, data);
		create table part (id text primary key, message_id, session_id, data);`
	v2Tables = `
		create table session_v2 (id text primary key, parent_id, fork_session_id, directory, version, time_created, time_updated,
			cost default 0, tokens_input default 0, tokens_output default 0, tokens_reasoning default 0,
			tokens_cache_read default 0, tokens_cache_write default 0);
		create table session_message (id text primary key, session_id, type, time_created, time_updated, data);
		create table session_part (message_id, session_id, type, call_id, data);`
)

var adapter = opencode.NewAdapter()

func toEpochMS(second int) int64 { return 1772445600_000 + int64(second)*1000 }

// formatRecord returns a JSON object with a creation time and the given fields.
func formatRecord(second int, fields ...string) string {
	return fmt.Sprintf(`{%s}`, strings.Join(append(fields, fmt.Sprintf(`"time":{"created":%d}`, toEpochMS(second))), ","))
}

func formatV1Response(second int, tokens string, fields ...string) string {
	return formatRecord(second, append(fields, `"role":"assistant","providerID":"openai","modelID":"gpt","cost":0.5,"tokens":{`+tokens+`}`)...)
}

func formatV1Shell(status, stateFields string) string {
	return fmt.Sprintf(`{"type":"tool","tool":"bash","callID":"call_0","state":{"status":%q,"input":{"command":"make"},%s}}`, status, stateFields)
}

func formatV2Response(second int, tokens string, fields ...string) string {
	return formatRecord(second, append(fields, `"model":{"id":"gpt","providerID":"openai"},"cost":0.5,"tokens":{`+tokens+`}`)...)
}

// fakeClient writes a database and keeps it open, so that its rows remain in the write-ahead log.
type fakeClient struct {
	t    *testing.T
	db   *sql.DB
	home string
	path string
}

func newFakeClient(t *testing.T, tables string, files map[string]string) *fakeClient {
	if files == nil {
		files = map[string]string{}
	}
	files[dataDirectory+"opencode.db"] = ""
	home := sourcetest.WriteHome(t, files)
	path := filepath.Join(home, dataDirectory, "opencode.db")
	db, err := sql.Open("sqlite", path)
	requireNoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	c := &fakeClient{t, db, home, path}
	c.exec(`pragma journal_mode = wal; pragma synchronous = off;` + tables)
	return c
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (c *fakeClient) exec(query string, args ...any) {
	c.t.Helper()
	_, err := c.db.Exec(query, args...)
	requireNoError(c.t, err)
}

func (c *fakeClient) addV1Session(id, parentID string, second int) {
	c.exec(`insert into session values (?, nullif(?, ''), '/work/shop', '1.2', ?)`, id, parentID, toEpochMS(second))
}

func (c *fakeClient) putV1Message(sessionID, id, data string, parts ...string) {
	c.exec(`insert into message values (?1, ?2, iif(json_valid(?3), ?3 ->> '$.time.created', 0), 1, ?3)
		on conflict do update set data = ?3, time_updated = time_updated + 1`, id, sessionID, data)
	for i, part := range parts {
		c.exec(`insert into part values (?, ?, ?, ?)`, fmt.Sprint(id, "-", i), id, sessionID, part)
	}
}

func (c *fakeClient) addV2Session(id, parentID, forkSessionID string, second int) {
	c.exec(`insert into session_v2 (id, parent_id, fork_session_id, directory, version, time_created, time_updated)
		values (?1, nullif(?2, ''), nullif(?3, ''), '/work/shop', '2.2', ?4, ?4)`, id, parentID, forkSessionID, toEpochMS(second))
}

// addV2Message adds the message's usage to its session's totals as the client does, unless it is a version 2 fork's copy.
func (c *fakeClient) addV2Message(sessionID, id, messageType, data string) {
	c.exec(`insert into session_message values (?1, ?2, ?3, ?4 ->> '$.time.created', 1, ?4)`, id, sessionID, messageType, data)
	c.addV2Usage(sessionID, data)
}

func (c *fakeClient) addV2Usage(sessionID, data string) {
	c.exec(`update session_v2 set
		cost = cost + ifnull(?2 ->> '$.cost', 0),
		tokens_input = tokens_input + ifnull(?2 ->> '$.tokens.input', 0),
		tokens_output = tokens_output + ifnull(?2 ->> '$.tokens.output', 0),
		tokens_reasoning = tokens_reasoning + ifnull(?2 ->> '$.tokens.reasoning', 0),
		tokens_cache_read = tokens_cache_read + ifnull(?2 ->> '$.tokens.cache.read', 0),
		tokens_cache_write = tokens_cache_write + ifnull(?2 ->> '$.tokens.cache.write', 0)
		where id = ?1 and (fork_session_id is null or time_created <= ?2 ->> '$.time.created')`, sessionID, data)
}

func (c *fakeClient) read() *sourcetest.Rows { return sourcetest.ReadHome(c.t, adapter, c.home) }

// formatRows returns the selected fields of each row of one table that was not retracted, sorted.
func formatRows[R any, P interface {
	*R
	schema.Record
}](rows *sourcetest.Rows, selectFields func(R) []any) (lines []string) {
	retractions := sourcetest.ListRecords[schema.Retraction](rows)
	for _, row := range sourcetest.ListRecords[R, P](rows) {
		if !slices.ContainsFunc(retractions, func(r schema.Retraction) bool { return r.ID == schema.NewRow(P(&row)).ID() }) {
			lines = append(lines, strings.TrimSpace(fmt.Sprintln(selectFields(row)...)))
		}
	}
	slices.Sort(lines)
	return lines
}

func formatAttributions(rows *sourcetest.Rows) []string {
	return formatRows(rows, func(e schema.UsageEvent) []any {
		return []any{fmt.Sprintf("%02d %s %s parent=%s agent=%s/%s copy=%t",
			e.OccurredAt.UTC().Second(), e.SessionID, e.Scope, e.ParentSessionID, e.AgentID, e.AgentType, e.IsCopy)}
	})
}

func formatMessages(rows *sourcetest.Rows) []string {
	return formatRows(rows, func(m schema.Message) []any {
		return []any{m.OccurredAt.UTC().Second(), m.Kind, m.TextLength.Value, m.RepeatsPrevious.Value}
	})
}

func formatTotals(rows *sourcetest.Rows) []string {
	return formatRows(rows, func(t schema.ClientTotal) []any {
		return []any{t.SessionID, t.InputTokens, t.CacheReadTokens, t.CacheWriteUnknownTokens, t.OutputTokens, t.ReportedCostUSD.Value, t.LoggedBySource}
	})
}
