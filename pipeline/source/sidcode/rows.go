package sidcode

import (
	"errors"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/schema"
)

var (
	errNoTime    = errors.New("the record has no valid time")
	errNoSession = errors.New("the record names no session")
)

func convertEpochSeconds(seconds source.Count) schema.Time {
	return schema.UnixMilli(seconds.Int() * 1000)
}

// rowParser reads the ledger and the cache-break log. An environment variable
// can give either file any name, so a row's fields determine its type.
type rowParser struct {
	RecentBreaks recentBreaks `json:",omitempty"`
}

func newRowParser(source.File) jsonl.Parser { return &rowParser{} }

// Parse implements jsonl.Parser.
func (p *rowParser) Parse(line *jsonl.Line, out *source.Sink) error {
	var row struct {
		EpochSeconds source.Count `json:"ts"`
		Model        string       `json:"model"`
		Host         string       `json:"endpointHost"`
		ledgerRow
		breakRow
	}
	if err := source.Decode(line.Bytes, &row); err != nil {
		return err
	}
	writtenAt := convertEpochSeconds(row.EpochSeconds)
	switch {
	case writtenAt == 0:
		return errNoTime
	case row.DropTokens != nil:
		cacheBreak := row.newBreak(writtenAt, row.Model, row.Host)
		cacheBreak.ID = p.RecentBreaks.allocateKey(cacheBreak.ID)
		out.Add(cacheBreak)
	case row.SessionID == "":
		return errNoSession
	default:
		row.newSnapshot(writtenAt, row.Model, row.Host).emit(out)
	}
	return nil
}
