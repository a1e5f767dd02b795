package source

import (
	"bytes"
	"fmt"
	"sync"
)

// MaxRecordBytes limits the size of a line or JSON document. Providers limit a request
// to tens of megabytes, and a log line contains an attachment at most twice.
const MaxRecordBytes = 128 << 20

// ErrRecordTooLong is the skip reason of a record that exceeds MaxRecordBytes.
var ErrRecordTooLong = fmt.Errorf("longer than %d MiB", MaxRecordBytes>>20)

// BufferBytes is the size of a Sink's buffer. Pages that no line reaches are never resident.
const BufferBytes = 4 << 20

// largeRecordMutex admits one Sink at a time to records above BufferBytes,
// so that peak memory does not grow with the number of workers.
var largeRecordMutex sync.Mutex

// ReserveLargeRecord blocks until the sink may buffer a record above BufferBytes.
// It is reentrant, and never blocks on a sink from NewDiscardSink, so a parser
// can read other files while its own record holds the reservation.
func (s *Sink) ReserveLargeRecord() (release func()) {
	if s.mayBufferLargeRecords {
		return func() {}
	}
	largeRecordMutex.Lock()
	s.mayBufferLargeRecords = true
	return sync.OnceFunc(func() {
		s.mayBufferLargeRecords = false
		largeRecordMutex.Unlock()
	})
}

// TrimRecord removes surrounding white space, a byte order mark, and the NUL
// bytes that a crash can leave before a record.
func TrimRecord(record []byte) []byte {
	if len(record) > 0 && record[0] != '{' {
		record = bytes.TrimLeft(record, "\uFEFF\x00")
	}
	return bytes.TrimSpace(record)
}
