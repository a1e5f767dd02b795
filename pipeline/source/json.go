package source

import (
	"bytes"
	"errors"
	"reflect"
	"strings"
	"unsafe"
)

// The errors of Decode. Unlike the decoder's own errors, they do not quote the input.
var (
	ErrMalformed = errors.New("not valid JSON")
	// ErrMismatch means that all fields were decoded except those of an unexpected type.
	ErrMismatch = errors.New("a field has an unexpected type")
)

// Decode decodes one JSON value into the pointer target.
//
// The decoded strings may alias data. Sink.Add copies what it stores; any other
// string that outlives data, such as parser state, needs CopyIfChanged or strings.Clone.
func Decode(data []byte, target any) error {
	if len(data) == 0 {
		return ErrMalformed // without compiling a decoder, which takes milliseconds
	}
	err := DecodeStrict(data, target)
	if errors.Is(err, ErrMismatch) {
		if unquoted := unquoteCounts(data, reflect.TypeOf(target)); unquoted != nil {
			return DecodeStrict(unquoted, target)
		}
	}
	return err
}

// CopyIfChanged sets *field to a copy of decoded. It allocates only if they differ.
func CopyIfChanged(field *string, decoded string) {
	if *field != decoded {
		*field = strings.Clone(decoded)
	}
}

// Raw is an undecoded JSON value that aliases the input. It suits large values
// of which only the size is needed, and values whose type varies.
type Raw []byte

// UnmarshalJSON implements json.Unmarshaler.
func (r *Raw) UnmarshalJSON(data []byte) error {
	*r = data
	return nil
}

// IsString reports whether the value is a string.
func (r Raw) IsString() bool { return len(r) >= 2 && r[0] == '"' }

// IsArray reports whether the value is an array.
func (r Raw) IsArray() bool { return len(r) >= 2 && r[0] == '[' }

// IsObject reports whether the value is an object.
func (r Raw) IsObject() bool { return len(r) >= 2 && r[0] == '{' }

// JSON returns the value's encoding, which aliases the input.
func (r Raw) JSON() string { return unsafe.String(unsafe.SliceData(r), len(r)) }

// Text returns the value if it is a string, and otherwise "".
func (r Raw) Text() string {
	if !r.IsString() {
		return ""
	}
	if bytes.IndexByte(r, '\\') < 0 {
		return unsafe.String(&r[1], len(r)-2)
	}
	var text string
	if DecodeStrict(r, &text) != nil {
		return ""
	}
	return text
}
