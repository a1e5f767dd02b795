package source

import (
	"bytes"
	"cmp"
	"encoding/json"
	"reflect"
	"strings"

	"github.com/tokenlake/tokenlake/schema"
)

// Count is a logged count. Decode accepts 12, 12.0, 1.2e1 and "12" for it.
type Count float64

// maxCount is above the limit of every column, and far below the overflow of a sum.
const maxCount = 1e15

// Int returns the count, clamped to the range from 0 to maxCount.
func (c Count) Int() int64 { return int64(min(max(c, 0), maxCount)) }

// Opt returns the count, or null if it was absent or null.
func (c *Count) Opt() schema.Opt[int64] {
	if c == nil {
		return schema.Opt[int64]{}
	}
	return schema.Some(c.Int())
}

// unquoteCounts returns a copy of data in which the numeric strings that targetType
// decodes as Count are numbers, or nil if there are none. It runs only after a type
// mismatch. An UnmarshalJSON method would instead slow down every plain number, and
// would abort decoding at an invalid one.
func unquoteCounts(data []byte, targetType reflect.Type) []byte {
	if !containsNumericString(data) {
		return nil
	}
	unquoted := bytes.Clone(data)
	unquoteInPlace(bytes.TrimSpace(unquoted), targetType)
	if bytes.Equal(unquoted, data) {
		return nil
	}
	return unquoted
}

func containsNumericString(data []byte) bool {
	for text := range bytes.SplitSeq(data, []byte(`"`)) {
		if isNumber(text) {
			return true
		}
	}
	return false
}

func isNumber(text []byte) bool {
	return len(text) > 0 && len(bytes.TrimLeft(text, "0123456789+-.eE")) == 0 && json.Valid(text)
}

// unquoteInPlace replaces the quotes of each numeric string that valueType decodes as Count with spaces.
func unquoteInPlace(value Raw, valueType reflect.Type) {
	switch kind := valueType.Kind(); {
	case valueType == reflect.TypeFor[Count]():
		if value.IsString() && isNumber(value[1:len(value)-1]) {
			value[0], value[len(value)-1] = ' ', ' '
		}
	case kind == reflect.Pointer:
		unquoteInPlace(value, valueType.Elem())
	case kind == reflect.Slice && value.IsArray():
		var elements []Raw
		_ = DecodeStrict(value, &elements) // the caller's second decoding reports any error
		for _, element := range elements {
			unquoteInPlace(element, valueType.Elem())
		}
	case kind == reflect.Map && value.IsObject():
		for _, member := range decodeMembers(value) {
			unquoteInPlace(member, valueType.Elem())
		}
	case kind == reflect.Struct && value.IsObject():
		members := decodeMembers(value)
		for _, field := range reflect.VisibleFields(valueType) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if member, ok := members[cmp.Or(name, field.Name)]; ok {
				unquoteInPlace(member, field.Type)
			}
		}
	}
}

func decodeMembers(object Raw) (members map[string]Raw) {
	_ = DecodeStrict(object, &members) // as in unquoteInPlace
	return members
}
