package opencode

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/sqlite"
)

func (db *database) updateDigest(sessionID string, values ...any) {
	db.digests[sessionID] = xxh3.Hash(fmt.Appendln(nil, db.digests[sessionID], values))
}

// computeDigests hashes each session's record, row counts and update times, without decoding any message.
func (db *database) computeDigests(ctx context.Context) error {
	for id, record := range db.sessions {
		db.updateDigest(id, record)
	}
	// A unary plus prevents the use of an index that lacks time_updated.
	for _, summary := range []struct{ table, query string }{
		{"message", "select session_id, count(*), total(time_updated) from message group by +session_id"},
		{"session_message", "select session_id, count(*), total(time_updated) from session_message group by +session_id"},
		{"session_part", "select session_id, 0, total(length(data)) from session_part group by session_id"},
		{"part", "select session_id, 0, count(*) from part group by session_id"},
		{"event", "select aggregate_id, 0, count(*) from event group by aggregate_id"},
	} {
		if !db.hasTable(summary.table) {
			continue
		}
		err := sqlite.ForEachRow(ctx, db.tx, summary.query, nil, func(row sqlite.Row) {
			db.messageCounts[row.Text(0)] += row.Int(1)
			db.updateDigest(row.Text(0), row...)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// findSharedTimes fills db.sharedTimes. Keys depend on it, so it also updates the digests.
func (db *database) findSharedTimes(ctx context.Context) error {
	for _, tables := range [][2]string{{"message", "session"}, {"session_message", "session_v2"}} {
		if !db.hasTable(tables[0]) || !db.hasTable(tables[1]) {
			continue
		}
		// The join excludes copies, which are older than their session.
		err := sqlite.ForEachRow(ctx, db.tx, fmt.Sprintf(`
			select cast(shared.time_created as integer), ids.value from (
				select m.time_created, json_group_array(m.session_id) as session_ids
				from %s m join %s s on s.id = m.session_id and s.time_created <= m.time_created
				group by m.time_created having min(m.session_id) <> max(m.session_id)
			) shared, json_each(shared.session_ids) ids`, tables[0], tables[1]), nil, func(row sqlite.Row) {
			db.sharedTimes[source.Count(row.Int(0))] = true
			db.updateDigest(row.Text(1), row...)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// listChangedSessions returns the sessions to read, sorted. Version 2's totals are summed
// over a session and its subagents, so there a change to one of them selects all of them.
func (db *database) listChangedSessions(previousDigests map[string]uint64) []string {
	findGroup := func(id string) string {
		if !db.hasTable("session_v2") {
			return id
		}
		return findRootID(id, db.sessions[id].ParentID, db.findSession)
	}
	isChanged := map[string]bool{}
	for id, digest := range db.digests {
		if previousDigests[id] != digest {
			isChanged[findGroup(id)] = true
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(db.digests)), func(id string) bool { return !isChanged[findGroup(id)] })
}
