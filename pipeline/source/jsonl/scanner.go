package jsonl

import (
	"bytes"
	"errors"
	"io"

	"github.com/tokenlake/tokenlake/pipeline/source"
)

// readChunkBytes is small enough that a chunk is still in the CPU cache when it is parsed.
const readChunkBytes = 128 << 10

// scanner splits a stream into lines that end in LF, CRLF or CR. Unlike
// bufio.Scanner, it continues after a line that is too long, and it tracks its position.
type scanner struct {
	position

	reader     io.Reader
	sink       *source.Sink
	buffer     []byte // sink.Buffer, or a larger one while a line requires it
	start, end int    // buffer[start:end] has been read but not returned
	isAtEOF    bool

	releaseLargeRecord func() // nil unless buffer exceeds source.BufferBytes
}

func newScanner(reader io.Reader, sink *source.Sink, start position) *scanner {
	return &scanner{position: start, reader: reader, sink: sink, buffer: sink.Buffer}
}

// readLine returns the next line with its terminator, valid until the next call.
// The last result is the unterminated remainder of the stream, which may be empty
// and does not advance the position. A line above source.MaxRecordBytes is
// discarded with source.ErrRecordTooLong.
func (s *scanner) readLine() (line []byte, isTerminated bool, err error) {
	searchStart := 0
	for {
		line = s.buffer[s.start:s.end]
		if size := findLineEnd(line[searchStart:]); size > 0 {
			line, isTerminated = line[:searchStart+size], true
			s.advance(len(line))
			s.lineCount++
		}
		if isTerminated || s.isAtEOF {
			if err != nil {
				line = nil
			}
			return line, isTerminated, err
		}
		searchStart = max(0, len(line)-1) // the last byte may be a CR
		if err != nil || len(line) >= source.MaxRecordBytes {
			s.advance(searchStart)
			searchStart, err = 0, source.ErrRecordTooLong
		}
		if readErr := s.fillBuffer(); readErr != nil {
			return nil, false, readErr
		}
	}
}

// findLineEnd returns the index after the first line terminator in data, or 0 if
// there is none. A CR in the last byte is not a terminator, because an LF may follow.
func findLineEnd(data []byte) int {
	end := bytes.IndexByte(data, '\n') + 1
	searchEnd := len(data) - 1
	if end > 0 {
		searchEnd = end - len("\r\n")
	}
	if index := bytes.IndexByte(data[:max(0, searchEnd)], '\r'); index >= 0 {
		return index + 1
	}
	return end
}

func (s *scanner) advance(byteCount int) {
	_, _ = s.hash.Write(s.buffer[s.start : s.start+byteCount]) // a hash never returns an error
	s.start += byteCount
	s.offset += int64(byteCount)
}

// fillBuffer reads the next chunk, after making room for it behind the incomplete line.
func (s *scanner) fillBuffer() error {
	switch pendingBytes := s.end - s.start; {
	case pendingBytes == len(s.buffer):
		size := min(4*pendingBytes, source.MaxRecordBytes)
		if size > source.BufferBytes && s.releaseLargeRecord == nil {
			s.releaseLargeRecord = s.sink.ReserveLargeRecord()
		}
		s.movePendingBytes(make([]byte, size))
	case s.start > 0 && pendingBytes < len(s.sink.Buffer):
		s.movePendingBytes(s.sink.Buffer)
		s.close()
	case s.end == len(s.buffer):
		s.movePendingBytes(s.buffer)
	}
	byteCount, err := s.reader.Read(s.buffer[s.end:min(len(s.buffer), s.end+readChunkBytes)])
	s.end += byteCount
	if s.isAtEOF = errors.Is(err, io.EOF); s.isAtEOF {
		return nil
	}
	return err
}

func (s *scanner) movePendingBytes(destination []byte) {
	s.buffer, s.start, s.end = destination, 0, copy(destination, s.buffer[s.start:s.end])
}

// close releases the large-record reservation, if the scanner holds it.
func (s *scanner) close() {
	if s.releaseLargeRecord != nil {
		s.releaseLargeRecord()
		s.releaseLargeRecord = nil
	}
}
