package openclaw

import (
	"context"
	"database/sql"
	"sort"
	"strings"
	"sync"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/sqlite"
)

// callers maps the id of each subagent's session to the top-level session that
// started it, or to itself if the database does not have that session.
type callers map[string]string

// window is a session. Successive sessions of one conversation share a key.
type window struct {
	sessionID, key, callerKey string
	createdAtMs               int64
}

// maxSubagentDepth ends the search for a caller if the keys form a cycle.
const maxSubagentDepth = 16

// Parse implements sqlite.Parser.
func (c callers) Parse(ctx context.Context, tx *sql.Tx, _ *source.Sink) error {
	query := "select session_id, session_key, spawned_by, created_at from session_windows"
	if hasTable(ctx, tx, archivesTable) { // an archive has lost its caller and its start time
		query += " union all select session_id, session_key, null, 0 from " + archivesTable
	}
	var subagents []window
	windowsByKey := map[string][]window{} // oldest first
	err := sqlite.ForEachRow(ctx, tx, query+" order by 4, 1", nil, func(row sqlite.Row) {
		w := window{row.Text(0), row.Text(1), row.Text(2), row.Int(3)}
		windowsByKey[w.key] = append(windowsByKey[w.key], w)
		if w.isSubagent() {
			subagents = append(subagents, w)
		}
	})
	for _, subagent := range subagents {
		caller := subagent
		for depth := 0; caller.isSubagent() && depth < maxSubagentDepth; depth++ {
			candidates := windowsByKey[caller.callerKey]
			earlierCount := sort.Search(len(candidates), func(i int) bool { return candidates[i].createdAtMs > caller.createdAtMs })
			// Among several archives of a key, the one that was live at the time is unknown.
			if earlierCount == 0 || earlierCount > 1 && candidates[earlierCount-1].createdAtMs == 0 {
				break
			}
			caller = candidates[earlierCount-1]
		}
		if caller.isSubagent() {
			caller = subagent
		}
		c[subagent.sessionID] = caller.sessionID
	}
	return err
}

func (w window) isSubagent() bool { return strings.Contains(w.key, ":subagent:") }

// newCallerLoader returns a function that reads the callers in the database at path, once.
// A transcript file does not say whether its session is a subagent's.
func newCallerLoader(path string) func(context.Context) callers {
	var once sync.Once
	loaded := callers{}
	return func(ctx context.Context) callers {
		once.Do(func() {
			input := sqlite.NewInput(source.File{Path: path}, func(source.File) sqlite.Parser { return loaded })
			// An older client has no database. Other errors are reported when it is read as an input.
			_, _ = input.Read(ctx, input.File, nil, source.NewDiscardSink(0))
		})
		return loaded
	}
}
