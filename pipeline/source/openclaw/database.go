package openclaw

import (
	"bufio"
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/pipeline/source/pi"
	"github.com/tokenlake/tokenlake/pipeline/source/sqlite"
)

const archivesTable = "session_transcript_archives"

var errCompression = errors.New("not valid zstd")

// database implements sqlite.Parser. It queries only the tables of transcripts and
// sessions, because the tables auth_profile_* hold credentials.
type database struct {
	Sessions map[string]sessionCursor
	Archives map[string]bool `json:",omitempty"` // the names of those that were read

	tx      *sql.Tx
	callers callers
	decoder *zstd.Decoder
	// compressedColumn is the SQL expression for a compressed entry: null in a schema that predates compression.
	compressedColumn string
}

// sessionCursor describes the entries of a live session that were read.
type sessionCursor struct {
	Generation    string `json:"g,omitempty"` // changes when the client rewrites entries
	EntryCount    int64  `json:"n"`
	LastSeq       int64  `json:"s"`
	LastPromptSeq int64  `json:"p,omitempty"`
}

func (d *database) Parse(ctx context.Context, tx *sql.Tx, out *source.Sink) (err error) {
	d.tx, d.callers = tx, callers{}
	err = tx.QueryRowContext(ctx, "select coalesce(max(name), 'null') from pragma_table_info('transcript_events') where name = 'event_zstd'").
		Scan(&d.compressedColumn)
	if err != nil {
		return err
	}
	if err := d.callers.Parse(ctx, tx, out); err != nil {
		return err
	}
	if d.decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(source.MaxRecordBytes)); err != nil {
		return err
	}
	defer d.decoder.Close()
	if err := d.readLiveSessions(ctx, out); err != nil || !hasTable(ctx, tx, archivesTable) {
		return err
	}
	return d.readArchives(ctx, out)
}

func hasTable(ctx context.Context, tx *sql.Tx, name string) bool {
	return tx.QueryRowContext(ctx, "select 1 from sqlite_master where name = ?", name).Scan(new(int)) == nil
}

func (d *database) readLiveSessions(ctx context.Context, out *source.Sink) error {
	generation := "null"
	if hasTable(ctx, d.tx, "transcript_rewrite_watermarks") {
		generation = "(select generation from transcript_rewrite_watermarks w where w.session_id = e.session_id)"
	}
	var sessions []sqlite.Row // from the index of the primary key alone
	err := sqlite.ForEachRow(ctx, d.tx, "select session_id, "+generation+", count(*), max(seq), min(seq) from transcript_events e group by session_id",
		nil, func(row sqlite.Row) { sessions = append(sessions, row) })
	if err != nil {
		return err
	}
	cursors := make(map[string]sessionCursor, len(sessions))
	for _, row := range sessions {
		sessionID, previous := row.Text(0), d.Sessions[row.Text(0)]
		current := sessionCursor{row.Text(1), row.Int(2), row.Int(3), previous.LastPromptSeq}
		if current != previous {
			if current.LastPromptSeq, err = d.readSession(ctx, sessionID, row.Int(4), previous, current, out); err != nil {
				return err
			}
		}
		cursors[sessionID] = current
	}
	d.Sessions = cursors
	return nil
}

// readSession adds the entries after previous, or all of them if earlier ones have changed. The parser's state
// includes the last prompt's text, which must not be stored, so it is rebuilt from the header and the last turn.
func (d *database) readSession(
	ctx context.Context, sessionID string, firstSeq int64, previous, current sessionCursor, out *source.Sink,
) (lastPromptSeq int64, err error) {
	var survivingCount int64
	err = d.tx.QueryRowContext(ctx, "select count(*) from transcript_events where session_id = ? and seq <= ?", sessionID, previous.LastSeq).
		Scan(&survivingCount)
	if err != nil {
		return 0, err
	}
	parser, fromSeq := pi.NewParser(&dialect, sessionID, d.callers[sessionID]), firstSeq
	if survivingCount > 0 && survivingCount == previous.EntryCount && current.Generation == previous.Generation {
		discard := source.NewDiscardSink(0)
		for _, bounds := range [][2]int64{{firstSeq, firstSeq}, {max(firstSeq+1, previous.LastPromptSeq), previous.LastSeq}} {
			if err := d.parseEntries(ctx, parser, sessionID, bounds[0], bounds[1], discard); err != nil {
				return 0, err
			}
		}
		fromSeq = previous.LastSeq + 1
	}
	err = d.parseEntries(ctx, parser, sessionID, fromSeq, current.LastSeq, out)
	return parser.GetLastPromptOffset(), err
}

func (d *database) parseEntries(ctx context.Context, parser *pi.Parser, sessionID string, fromSeq, toSeq int64, out *source.Sink) error {
	const query = "select rowid, seq, event_json, %s from transcript_events where session_id = ? and seq between ? and ? order by seq"
	var buffer []byte
	return sqlite.ForEachRow(ctx, d.tx, fmt.Sprintf(query, d.compressedColumn), []any{sessionID, fromSeq, toSeq}, func(row sqlite.Row) {
		out.Line = row.Int(0)
		line := jsonl.Line{Bytes: row.JSON(2), Offset: row.Int(1)}
		if compressed, ok := row[3].([]byte); ok && row[2] == nil {
			var err error
			if buffer, err = d.decoder.DecodeAll(compressed, buffer[:0]); err != nil {
				out.Skip(errCompression)
				return
			}
			line.Bytes = buffer
		}
		if err := parser.Parse(&line, out); err != nil {
			out.Skip(err)
		}
	})
}

// readArchives reads the deleted sessions. An archive never changes.
func (d *database) readArchives(ctx context.Context, out *source.Sink) error {
	names := map[string]bool{}
	var newNames []string
	err := sqlite.ForEachRow(ctx, d.tx, "select archive_name from "+archivesTable, nil, func(row sqlite.Row) {
		if names[row.Text(0)] = true; !d.Archives[row.Text(0)] {
			newNames = append(newNames, row.Text(0))
		}
	})
	if err != nil {
		return err
	}
	for _, name := range newNames {
		var sessionID, encoding string
		var blob []byte
		err := d.tx.QueryRowContext(ctx, "select rowid, session_id, encoding, archive_blob from "+archivesTable+" where archive_name = ?", name).
			Scan(&out.Line, &sessionID, &encoding, &blob)
		if err != nil {
			return err
		}
		if err := d.parseArchive(sessionID, encoding, blob, out); err != nil {
			out.Skip(err)
		}
	}
	d.Archives = names
	return nil
}

func (d *database) parseArchive(sessionID, encoding string, blob []byte, out *source.Sink) error {
	var contents io.Reader = bytes.NewReader(blob)
	if encoding == "zstd" {
		if d.decoder.Reset(contents) != nil {
			return errCompression
		}
		contents = d.decoder
	}
	parser, lines := pi.NewParser(&dialect, sessionID, d.callers[sessionID]), bufio.NewScanner(contents)
	lines.Buffer(out.Buffer, source.MaxRecordBytes)
	for lines.Scan() {
		if line := (jsonl.Line{Bytes: source.TrimRecord(lines.Bytes())}); len(line.Bytes) > 0 {
			if err := parser.Parse(&line, out); err != nil {
				out.Skip(err)
			}
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return source.ErrRecordTooLong
	case err != nil:
		return errCompression
	}
	return nil
}
