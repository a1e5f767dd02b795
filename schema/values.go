package schema

import (
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"time"

	"github.com/zeebo/xxh3"
)

// MaxTextBytes bounds every stored name and path.
const MaxTextBytes = 1024

// ID is a row's key: 128 bits of XXH3, stored as 32 hex digits.
type ID [16]byte

// NewID derives a key from a record's content. The first part names the kind
// of record. Pass values as logged, and never change a released key derivation: a
// later parser must find the same row.
func NewID(parts ...string) ID {
	content := make([]byte, 0, 256)
	for _, part := range parts {
		content = binary.AppendUvarint(content, uint64(len(part)))
		content = append(content, part...)
	}
	return xxh3.Hash128(content).Bytes()
}

// FormatInt formats n as an argument of NewID.
func FormatInt(n int64) string { return strconv.FormatInt(n, 10) }

func (id ID) String() string { return hex.EncodeToString(id[:]) }

// Prefix returns the key's first 64 bits.
func (id ID) Prefix() uint64 { return binary.BigEndian.Uint64(id[:]) }

// HashPath returns the hash of a file path that is stored only for equality tests.
// sessionID is the salt, so hashes cannot be correlated across sessions.
func HashPath(sessionID, path string) Opt[int64] {
	if path == "" {
		return Opt[int64]{}
	}
	return Some(int64(NewID("path", sessionID, path).Prefix()))
}

// HashInput returns the hash of a tool call's input, salted with sessionID. It has only
// 16 bits, so that it cannot confirm a guess at a secret within the input.
func HashInput(sessionID, input string) Opt[int64] {
	if input == "" {
		return Opt[int64]{}
	}
	return Some(int64(uint16(xxh3.HashStringSeed(input, xxh3.HashString(sessionID)))))
}

// Time is an instant in UTC microseconds. Zero is stored as null.
type Time int64

// NewTime converts t; the zero time becomes null.
func NewTime(t time.Time) Time {
	if t.IsZero() {
		return 0
	}
	return Time(t.UnixMicro())
}

// UnixMilli converts epoch milliseconds.
func UnixMilli(ms int64) Time { return Time(min(max(ms, -1<<52), 1<<52) * 1000) }

var timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z0700"}

// ParseTime reads an ISO 8601 timestamp with its zone; anything else is null.
func ParseTime(text string) Time {
	if text == "" { // common, and a parse error is expensive
		return 0
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return NewTime(t)
		}
	}
	return 0
}

// UTC returns the instant as a time.Time.
func (t Time) UTC() time.Time { return time.UnixMicro(int64(t)).UTC() }

// Opt is a value that may be unknown, which is stored as null.
type Opt[T int64 | float64 | bool] struct {
	Value T
	Valid bool
}

// Get returns the value and whether it is known.
func (o Opt[T]) Get() (value T, isValid bool) { return o.Value, o.Valid }

// Some returns a known value.
func Some[T int64 | float64 | bool](value T) Opt[T] { return Opt[T]{value, true} }

// Positive returns a value that is known only if above zero, for logs that
// write 0 for an unknown value.
func Positive[T int64 | float64](value T) Opt[T] {
	if value > 0 {
		return Some(value)
	}
	return Opt[T]{}
}
