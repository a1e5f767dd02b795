package source_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/schema"
)

func TestRewordedSkipReasonUpdatesExistingRow(t *testing.T) {
	rows := sourcetest.NewRows()
	out := source.NewSink(rows, 0)
	out.RecordContext = schema.RecordContext{File: "log.jsonl", Line: 3, Parser: 1}
	out.Skip(errors.New("message: previous text"))
	out.Parser = 2
	out.Skip(fmt.Errorf("message: %w", &source.SkipError{Key: "previous text", Message: "reworded text"}))

	skipped := sourcetest.ListRecords[schema.SkippedRecord](rows)
	if len(skipped) != 1 || skipped[0].Reason != "message: reworded text" {
		t.Errorf("expected one row with the new message, actual %+v", skipped)
	}
}
