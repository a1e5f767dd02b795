// Package jsonl reads JSON Lines files incrementally.
package jsonl

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"

	"github.com/tokenlake/tokenlake/pipeline/source"
)

// Parser converts the lines of one file to rows, in order.
//
// Its exported fields are its state. They are saved as JSON after the last
// complete line, and restored when lines have been appended.
type Parser interface {
	// Parse adds the rows of one non-blank line. An error is stored as the
	// line's skip reason, so it must not quote the line.
	Parse(line *Line, out *source.Sink) error
}

// Line is one line of a file. It is valid until Parse returns.
type Line struct {
	Bytes  []byte
	Offset int64 // of Bytes in the file

	file *os.File
}

// ReadEarlierLine returns size bytes at the Offset of an earlier line, or nil if
// they cannot be read. It lets a parser compare text across runs without
// keeping the text or a hash of it in its state.
func (l *Line) ReadEarlierLine(offset int64, size int) []byte {
	line := make([]byte, size)
	if _, err := l.file.ReadAt(line, offset); err != nil {
		return nil
	}
	return line
}

// NewReader returns the ReadFunc for append-only files. It parses only the
// appended lines; after any other change it parses the file from its start.
func NewReader(newParser func(source.File) Parser) source.ReadFunc {
	return reader{newParser: newParser, isAppendOnly: true}.read
}

// NewFullReader returns the ReadFunc for files that are rewritten in place. It keeps no checkpoint.
func NewFullReader(newParser func(source.File) Parser) source.ReadFunc {
	return reader{newParser: newParser}.read
}

// ScanRelatedFile passes each line of file to parser, and discards the resulting
// rows and errors: they are reported when that file is read as an input.
func ScanRelatedFile(ctx context.Context, file source.File, parser Parser) {
	read := NewFullReader(func(source.File) Parser { return parser })
	_, _ = read(ctx, file, nil, source.NewDiscardSink(readChunkBytes))
}

type reader struct {
	newParser    func(source.File) Parser
	isAppendOnly bool
}

// minIdleCheckpointBytes is the size below which an idle file gets no checkpoint.
// Such files rarely grow, and a home directory can contain 100,000 of them.
const minIdleCheckpointBytes = 64 << 10

func (r reader) read(ctx context.Context, file source.File, checkpoint []byte, out *source.Sink) ([]byte, error) {
	f, err := source.OpenFile(file.Path)
	if err != nil {
		return nil, err
	}
	defer f.Close()

	parser, start := r.newParser(file), newPosition()
	if len(checkpoint) > 0 {
		if err := restoreCheckpoint(checkpoint, f, out.Buffer, &start, parser); err != nil {
			slog.DebugContext(ctx, "reading the file from its start", "path", file.Path, "reason", err)
			parser, start = r.newParser(file), newPosition()
		}
		if _, err := f.Seek(start.offset, io.SeekStart); err != nil {
			return nil, err
		}
	}
	contents, err := source.OpenDecompressor(ctx, f, out)
	if err != nil {
		return nil, err
	}
	defer contents.Close()
	lines := newScanner(contents, out, start)
	defer lines.close()

	line := &Line{file: f}
	if err := parseCompleteLines(lines, parser, line, out); err != nil {
		return nil, err
	}
	checkpoint = nil
	isResumable := r.isAppendOnly && source.TrimCompressionSuffix(file.Path) == file.Path
	if isResumable && (!out.IsIdle || lines.offset > minIdleCheckpointBytes) {
		if checkpoint, err = encodeCheckpoint(lines.position, parser); err != nil {
			return nil, err
		}
	}
	// An unterminated last line follows the checkpoint, so the next run parses it
	// again. If it is malformed, the client may still be writing it.
	if len(line.Bytes) > 0 {
		if err := parser.Parse(line, out); err != nil && (!isResumable || !errors.Is(err, source.ErrMalformed)) {
			out.Skip(err)
		}
	}
	return checkpoint, nil
}

// parseCompleteLines parses every terminated line, and leaves the remainder of the file in line.
func parseCompleteLines(lines *scanner, parser Parser, line *Line, out *source.Sink) error {
	for {
		offset := lines.offset
		out.Line = lines.lineCount + 1
		raw, isTerminated, err := lines.readLine()
		if errors.Is(err, source.ErrRecordTooLong) {
			out.Skip(err)
		} else if err != nil {
			return err
		}
		line.Bytes = source.TrimRecord(raw)
		line.Offset = offset + int64(cap(raw)-cap(line.Bytes))
		if !isTerminated {
			return nil
		}
		if len(line.Bytes) > 0 {
			if err := parser.Parse(line, out); err != nil {
				out.Skip(err)
			}
		}
	}
}
