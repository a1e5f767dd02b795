package opencode

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/sqlite"
)

func (db *database) readV1Messages(ctx context.Context, sessions batch) error {
	return db.forEachSessionRow(ctx, sessions, "message", "id, cast(time_created as integer), cast(data as text)",
		func(s *session, row sqlite.Row) {
			var record v1Message
			if decodeRecord("message", row.JSON(2), &record, db.out) {
				record.Time.Created = cmp.Or(record.Time.Created, source.Count(row.Int(1)))
				s.addV1Message(row.Text(0), &record)
			}
		})
}

func (db *database) readV1Parts(ctx context.Context, sessions batch) error {
	return db.forEachSessionRow(ctx, sessions, "part", "message_id, cast(data as text)", func(s *session, row sqlite.Row) {
		if m := s.messages[row.Text(0)]; m != nil {
			m.addV1Part(row.JSON(1))
		}
	})
}

// findV1ForkOrigins sets forkedFrom, which version 1 does not store,
// to the session that created the newest of a fork's copied messages.
func (db *database) findV1ForkOrigins(ctx context.Context, sessions batch) error {
	for _, s := range sessions {
		created := s.findNewestCopyTime().Int()
		if created == 0 || s.forkedFrom != "" || s.ParentID != "" {
			continue
		}
		err := db.tx.QueryRowContext(ctx, `
			select coalesce(min(s.id), '') from session s cross join message m on m.session_id = s.id
			where m.time_created = ?1 and s.time_created <= ?1`, created).Scan(&s.forkedFrom)
		if err != nil {
			return err
		}
	}
	return nil
}

// readUndoneMessages recovers the messages that an undo deleted although they were billed.
// The table event holds every version of every record, and the last version applies.
func (db *database) readUndoneMessages(ctx context.Context, sessions batch) error {
	undone, affectedSessions := map[string]*message{}, batch{}
	err := db.forEachEvent(ctx, sessions, "message.updated", func(s *session, data []byte) {
		var event struct {
			Info v1Message `json:"info"`
		}
		if !decodeRecord("event", data, &event, db.out) {
			return
		}
		id := event.Info.ID
		if previous := undone[id]; s.messages[id] == nil || previous != nil && previous.line < db.out.Line {
			m := s.addV1Message(id, &event.Info)
			undone[m.id], affectedSessions[s.id] = m, s
		}
	})
	if err != nil || len(undone) == 0 {
		return err
	}
	return db.readUndoneParts(ctx, affectedSessions, undone)
}

func (db *database) readUndoneParts(ctx context.Context, sessions batch, undone map[string]*message) error {
	type partVersion struct {
		message *message
		rowID   int64
		data    []byte
	}
	latest := map[string]partVersion{}
	err := db.forEachEvent(ctx, sessions, "message.part.updated", func(_ *session, data []byte) {
		var event struct {
			Part source.Raw `json:"part"`
		}
		var part struct {
			ID        string `json:"id"`
			MessageID string `json:"messageID"`
		}
		if !decodeRecord("event", data, &event, db.out) || !decodeRecord("event", event.Part, &part, db.out) {
			return
		}
		if m := undone[part.MessageID]; m != nil && latest[part.ID].rowID < db.out.Line {
			latest[strings.Clone(part.ID)] = partVersion{m, db.out.Line, bytes.Clone(event.Part)}
		}
	})
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(latest)) {
		db.out.Line = latest[id].rowID
		latest[id].message.addV1Part(latest[id].data)
	}
	return nil
}

// forEachEvent visits the sessions' events of eventType, with any version suffix.
func (db *database) forEachEvent(ctx context.Context, sessions batch, eventType string, visit func(*session, []byte)) error {
	// The range matches the prefix eventType + ".", in a form that can use the index.
	return sqlite.ForEachRow(ctx, db.tx, `
		select rowid, aggregate_id, cast(data as text) from event
		where aggregate_id in (select value from json_each(?)) and type > ? and type < ?`,
		[]any{sessions.encodeIDs(), eventType + ".", eventType + "/"}, func(row sqlite.Row) {
			db.out.Line = row.Int(0)
			if s := sessions[row.Text(1)]; s != nil {
				visit(s, row.JSON(2))
			}
		})
}
