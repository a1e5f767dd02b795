package source

import (
	"errors"
	"strings"

	"github.com/tokenlake/tokenlake/schema"
)

// Receiver consumes the output of a Sink.
type Receiver interface {
	// AddRow receives a validated row, which is valid only during the call.
	AddRow(table *schema.Table, row schema.Row)
	AddSkip(file string, line int64, reason string)
	AddBytesRead(byteCount int64)
}

// Sink validates the rows of a ReadFunc and passes them to a Receiver. It is
// reused for successive inputs, and is not safe for concurrent use.
type Sink struct {
	// RecordContext is the location of the next rows. A ReadFunc sets its Line.
	schema.RecordContext
	// Buffer is scratch memory that readers reuse between inputs.
	Buffer []byte
	// NeedsReread is set by a ReadFunc whose rows depend on a missing file.
	// The input is then read on every run, even if it is unchanged.
	NeedsReread bool
	// IsIdle tells a ReadFunc that the input has not changed for days.
	IsIdle bool

	receiver              Receiver
	mayBufferLargeRecords bool
	internedTexts         map[string]string
	lastTexts             [256]string // the most recent value of each text column
}

// NewSink returns a Sink with a buffer of bufferSize bytes, which is BufferBytes except in tests.
func NewSink(receiver Receiver, bufferSize int) *Sink {
	return &Sink{Buffer: make([]byte, bufferSize), receiver: receiver, internedTexts: map[string]string{}}
}

// NewDiscardSink returns a Sink that discards rows, skips and progress.
func NewDiscardSink(bufferSize int) *Sink {
	sink := NewSink(discardReceiver{}, bufferSize)
	sink.mayBufferLargeRecords = true
	return sink
}

type discardReceiver struct{}

func (discardReceiver) AddRow(*schema.Table, schema.Row) {}
func (discardReceiver) AddSkip(string, int64, string)    {}
func (discardReceiver) AddBytesRead(int64)               {}

// Add stores a copy of record, or skips it if it is invalid. The record's
// strings may alias the line being parsed; Add replaces them with copies if it
// accepts the record. The caller may reuse the record afterwards.
func (s *Sink) Add(record schema.Record) (accepted bool) {
	table, row := record.Table(), schema.NewRow(record)
	if err := table.ValidateRow(row, &s.RecordContext); err != nil {
		s.Skip(err)
		return false
	}
	for _, column := range table.Texts {
		if text := column.TextCell(row); *text != "" {
			lastText := &s.lastTexts[uint8(column.Serial)]
			if *lastText != *text {
				*lastText = s.internText(*text)
			}
			*text = *lastText
		}
	}
	s.receiver.AddRow(table, row)
	return true
}

// internText returns a copy of text that is valid UTF-8 and at most schema.MaxTextBytes
// long. Names repeat on nearly every row, so rows share one copy.
func (s *Sink) internText(text string) string {
	const maxInternedTexts = 4096
	if interned, ok := s.internedTexts[text]; ok {
		return interned
	}
	if len(s.internedTexts) >= maxInternedTexts {
		clear(s.internedTexts)
	}
	interned := strings.ToValidUTF8(strings.Clone(text[:min(len(text), schema.MaxTextBytes)]), "\uFFFD")
	if len(interned) > schema.MaxTextBytes { // U+FFFD is longer than the byte that it replaces
		interned = strings.ToValidUTF8(interned[:schema.MaxTextBytes], "")
	}
	s.internedTexts[interned] = interned
	return interned
}

// SkipError is a skip reason whose message can change without changing the key
// of its row in skipped_records. The key of any other error is derived from its
// message, so a reason that is reworded becomes a SkipError whose Key is the
// previous message.
type SkipError struct {
	Key     string
	Message string
}

func (e *SkipError) Error() string { return e.Message }

// Skip records that the current line or record is invalid. The reason is
// stored, so it must not quote the input.
func (s *Sink) Skip(reason error) {
	message := reason.Error()
	key := message
	if skip, ok := errors.AsType[*SkipError](reason); ok {
		key = strings.Replace(message, skip.Message, skip.Key, 1) // reason may wrap skip
	}
	s.receiver.AddSkip(s.File, s.Line, message)
	s.Add(&schema.SkippedRecord{ID: schema.NewID("skip", s.File, schema.FormatInt(s.Line), key), Reason: message})
}

// AddBytesRead reports that byteCount more bytes of the input have been read.
func (s *Sink) AddBytesRead(byteCount int64) { s.receiver.AddBytesRead(byteCount) }
