package opencode

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/sqlite"
)

// maxBatchMessages limits the messages that are held in memory until their parts are read.
const maxBatchMessages = 4000

// databaseParser reads the sessions that have changed since its last run.
type databaseParser struct {
	// Digests maps each session to a hash of its row counts and update times. Unlike
	// a latest timestamp, it detects a restored backup and a clock that was set back.
	Digests map[string]uint64

	sourceName string
}

// database is one consistent snapshot of the SQLite file.
type database struct {
	sourceName string
	tx         *sql.Tx
	out        *source.Sink

	tableColumns  map[string][]string
	sessions      map[string]sessionRecord
	digests       map[string]uint64
	messageCounts map[string]int64
	sharedTimes   map[source.Count]bool // the times at which several sessions created a message
	totals        map[string]*treeTotal // by top-level session
}

// Parse implements sqlite.Parser.
func (p *databaseParser) Parse(ctx context.Context, tx *sql.Tx, out *source.Sink) error {
	db := &database{
		sourceName: p.sourceName, tx: tx, out: out, tableColumns: map[string][]string{}, sessions: map[string]sessionRecord{},
		digests: map[string]uint64{}, messageCounts: map[string]int64{}, sharedTimes: map[source.Count]bool{}, totals: map[string]*treeTotal{},
	}
	for _, step := range []func(context.Context) error{db.listTables, db.readSessions, db.computeDigests, db.findSharedTimes} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	for changedIDs := db.listChangedSessions(p.Digests); len(changedIDs) > 0; {
		sessions := batch{}
		for messageCount := int64(0); len(changedIDs) > 0 && messageCount < maxBatchMessages; changedIDs = changedIDs[1:] {
			id := changedIDs[0]
			sessions[id] = newSession(db.sourceName, id, db.findSession, db.isSharedTime, out)
			messageCount += db.messageCounts[id] + 1
		}
		if err := db.readBatch(ctx, sessions); err != nil {
			return err
		}
	}
	out.Line = 0
	for _, rootID := range slices.Sorted(maps.Keys(db.totals)) {
		db.totals[rootID].emit(db.sourceName, rootID, db.sessions[rootID], out)
	}
	p.Digests = db.digests
	return db.checkFormat(ctx)
}

func (db *database) findSession(id string) sessionRecord { return db.sessions[id] }

func (db *database) isSharedTime(created source.Count) bool { return db.sharedTimes[created] }

// sessionColumns are the columns that scanSession expects.
const sessionColumns = "id, parent_id, directory, version, cast(time_created as integer)"

func scanSession(row sqlite.Row) sessionRecord {
	return sessionRecord{ParentID: row.Text(1), Directory: row.Text(2), Version: row.Text(3), Time: timestamps{Created: source.Count(row.Int(4))}}
}

func (db *database) readSessions(ctx context.Context) (err error) {
	if db.hasTable("session") {
		err = sqlite.ForEachRow(ctx, db.tx, "select "+sessionColumns+" from session", nil, func(row sqlite.Row) {
			db.sessions[row.Text(0)] = scanSession(row)
		})
	}
	if err != nil || !db.hasTable("session_v2") {
		return err
	}
	return db.readV2Sessions(ctx)
}

// batch maps ids to the sessions that are read together.
type batch map[string]*session

// encodeIDs returns the ids as an argument for json_each.
func (b batch) encodeIDs() string {
	ids, _ := json.Marshal(slices.AppendSeq([]string{}, maps.Keys(b))) // marshaling strings cannot fail
	return string(ids)
}

func (db *database) readBatch(ctx context.Context, sessions batch) error {
	for _, step := range []struct {
		table string
		read  func(context.Context, batch) error
	}{
		{"message", db.readV1Messages}, {"message", db.findV1ForkOrigins}, {"part", db.readV1Parts}, {"event", db.readUndoneMessages},
		{"session_message", db.readV2Messages}, {"session_part", db.readV2Parts},
	} {
		if db.hasTable(step.table) {
			if err := step.read(ctx, sessions); err != nil {
				return err
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(sessions)) {
		s := sessions[id]
		s.emitMessages()
		if s.hasRunningTool {
			delete(db.digests, id)
		}
		if db.hasTable("session_v2") {
			if db.totals[s.rootID] == nil {
				db.totals[s.rootID] = &treeTotal{}
			}
			db.totals[s.rootID].addSession(s)
		}
	}
	return nil
}

// forEachSessionRow visits the given columns of the rows of table that belong to sessions.
func (db *database) forEachSessionRow(ctx context.Context, sessions batch, table, columns string, visit func(*session, sqlite.Row)) error {
	query := fmt.Sprintf("select rowid, session_id, %s from %s where session_id in (select value from json_each(?))", columns, table)
	return sqlite.ForEachRow(ctx, db.tx, query, []any{sessions.encodeIDs()}, func(row sqlite.Row) {
		db.out.Line = row.Int(0)
		if s := sessions[row.Text(1)]; s != nil {
			visit(s, row[2:])
		}
	})
}
