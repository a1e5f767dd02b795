package openclaw_test

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/tokenlake/tokenlake/pipeline/source/openclaw"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

const agentDir = ".openclaw/agents/main/"

// The fixture's credential tables fail any query, so this also shows that they are never read.
func TestFixtureRows(t *testing.T) {
	rows := sourcetest.ReadHome(t, openclaw.Adapter{}, sourcetest.NewFixtureHome(t, "openclaw"))
	sourcetest.AssertEqual(t, []string{
		"02 aaaa1111 main claude-sonnet-4-6 1/100/10/11 reasoning=2",
		"05 aaaa1111 subagent agent=bbbb2222 claude-sonnet-4-6 2/100/10/12 reasoning=2",
		"07 aaaa1111 subagent agent=cccc3333 claude-sonnet-4-6 3/100/10/13 reasoning=2",
		"11 dddd4444 main parent=aaaa1111 claude-sonnet-4-6 4/100/10/14 reasoning=2",
		"21 eeee5555 subagent agent=eeee5555 claude-sonnet-4-6 5/100/10/15 reasoning=2",
		"31 ffff6666 main claude-sonnet-4-6 6/100/10/16 reasoning=2",
	}, rows.FormatCalls())
	sourcetest.AssertEqual(t, []string{
		"02 aaaa1111 main exec shell go bytes=5 failed",
	}, rows.FormatToolCalls())
	sourcetest.AssertEqual(t, []string{
		"01 aaaa1111 main prompt",
	}, rows.FormatMessages())
}

// newDatabaseFixture reads the fixture once. The returned function runs a statement and reads the changes.
func newDatabaseFixture(t *testing.T) (home string, applyStatement func(statement string, args ...any) *sourcetest.Rows) {
	home = sourcetest.NewFixtureHome(t, "openclaw")
	db, err := sql.Open("sqlite", filepath.Join(home, agentDir, "agent", "openclaw-agent.sqlite?_pragma=synchronous(off)"))
	sourcetest.AssertEqual(t, nil, err)
	t.Cleanup(func() { sourcetest.AssertEqual(t, nil, db.Close()) })
	readRows := sourcetest.NewIncrementalReader(t, openclaw.Adapter{}, home)
	readRows()
	return home, func(statement string, args ...any) *sourcetest.Rows {
		t.Helper()
		if _, err := db.ExecContext(t.Context(), statement, args...); err != nil {
			t.Fatal(err)
		}
		return readRows()
	}
}

func compressText(text string) []byte { return zstd.EncodeTo(nil, []byte(text)) }

const response = `{"type":"message","timestamp":"2026-12-20T10:00:50Z","message":{"role":"assistant","usage":{"output":9},` +
	`"content":[{"type":"toolCall","id":"t2","name":"read"}]}}`

func TestAppendedEntriesEqualOneRead(t *testing.T) {
	home, applyStatement := newDatabaseFixture(t)
	var rows *sourcetest.Rows
	for i, entry := range []string{
		`{"type":"message","timestamp":"2026-12-20T10:00:49Z","message":{"role":"user","content":"Run the tests."}}`,
		response,
		`{"type":"message","timestamp":"2026-12-20T10:00:51Z","message":{"role":"toolResult","toolCallId":"t2"}}`,
	} {
		rows = applyStatement("insert into transcript_events values ('aaaa1111', ?, null, ?)", 10+i, compressText(entry))
	}
	sourcetest.AssertEqual(t, "49 aaaa1111 main prompt repeated", rows.FormatMessages()[1])
	sourcetest.AssertEqual(t, "50 aaaa1111 main read read bytes=0", rows.FormatToolCalls()[1])
	sourcetest.AssertEqual(t, sourcetest.ReadHome(t, openclaw.Adapter{}, home).FormatCalls(), rows.FormatCalls())
}

func TestEarlierEntriesAreReadOnlyAfterRewrite(t *testing.T) {
	_, applyStatement := newDatabaseFixture(t)
	applyStatement("update transcript_events set event_json = ? where session_id = 'aaaa1111' and seq = 2", response)
	sourcetest.AssertEqual(t, 6, len(applyStatement("insert into transcript_events values ('aaaa1111', 4, '{}', null)").FormatCalls()))
	sourcetest.AssertEqual(t, 7, len(applyStatement("insert into transcript_rewrite_watermarks values ('aaaa1111', 'g2')").FormatCalls()))
}

func TestCorruptArchiveIsSkippedAlone(t *testing.T) {
	_, applyStatement := newDatabaseFixture(t)
	rows := applyStatement("insert into session_transcript_archives values ('x', 'k', 'zstd', x'0102030405', 'x'), ('y', 'k', 'zstd', ?, 'y')", compressText(response))
	sourcetest.AssertEqual(t, "50 y main 0/0/0/9", rows.FormatCalls()[6])
	sourcetest.AssertEqual(t, 1, len(sourcetest.ListRecords[schema.SkippedRecord](rows)))
}

func TestArchivedSubagentKeepsItsCaller(t *testing.T) {
	_, applyStatement := newDatabaseFixture(t)
	rows := applyStatement(`
		update session_windows set session_id = 'ffff9999' where session_id = 'aaaa1111';
		insert into session_windows values ('00007777', 'agent:main:subagent:z', 'agent:main:main', 2);
		insert into transcript_events values ('00007777', 0, '{"type":"session","timestamp":"2026-12-20T10:00:49Z"}', null), ('00007777', 1, '` + response + `', null)`)
	expected := rows.FormatCalls()
	sourcetest.AssertEqual(t, "50 ffff9999 subagent agent=00007777 0/0/0/9", expected[6])
	rows = applyStatement(`
		insert into session_transcript_archives select session_id, 'agent:main:subagent:z', 'identity', group_concat(event_json, char(10)), 'z'
		from transcript_events where session_id = '00007777';
		delete from transcript_events where session_id = '00007777';
		delete from session_windows where session_id = '00007777'`)
	sourcetest.AssertEqual(t, expected, rows.FormatCalls())
}

func TestCredentialsAreNeverOpened(t *testing.T) {
	sourcetest.AssertNeverOpened(t, openclaw.Adapter{}, sourcetest.NewFixtureHome(t, "openclaw"),
		".openclaw/openclaw.json", ".openclaw/.env", ".openclaw/credentials/oauth.jsonl", ".openclaw/agents/main/agent/auth-profiles.json")
}

func FuzzTranscript(f *testing.F) {
	sourcetest.FuzzFixtureFile(f, openclaw.Adapter{}, agentDir+"sessions/ffff6666.jsonl")
}
