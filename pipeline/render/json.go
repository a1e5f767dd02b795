package render

import (
	"bytes"
	"encoding/json"
	"io"
)

// JSONVersion is incremented when a key of either command's output is removed or changes its meaning.
const JSONVersion = 1

// WriteJSON writes a value, indented.
func WriteJSON(w io.Writer, value any) error {
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	out.SetIndent("", "  ")
	return out.Encode(value)
}

// Member is one key of an Object.
type Member struct {
	Key   string
	Value any
}

// Object is a JSON object whose keys are known only at run time, and keep their order.
type Object []Member

// MarshalJSON implements json.Marshaler.
func (o Object) MarshalJSON() ([]byte, error) {
	var members [][]byte
	for _, member := range o {
		text, err := json.Marshal(map[string]any{member.Key: member.Value})
		if err != nil {
			return nil, err
		}
		members = append(members, text)
	}
	return joinObjects(members), nil
}

// Merged is one JSON object with the keys of several.
type Merged []any

// MarshalJSON implements json.Marshaler.
func (m Merged) MarshalJSON() ([]byte, error) {
	var objects [][]byte
	for _, value := range m {
		text, err := json.Marshal(value)
		if err != nil {
			return nil, err
		}
		objects = append(objects, text)
	}
	return joinObjects(objects), nil
}

func joinObjects(objects [][]byte) []byte {
	var members [][]byte
	for _, object := range objects {
		if len(object) > len("{}") {
			members = append(members, object[1:len(object)-1])
		}
	}
	return append(append([]byte("{"), bytes.Join(members, []byte(","))...), '}')
}
