// Package fields lists a struct's fields under their JSON names, so that one
// set of tags names a value in SQL, JSON and CSV.
package fields

import (
	"reflect"
	"strings"
)

// Field is a struct field that encoding/json encodes.
type Field struct {
	Name  string
	Type  reflect.Type
	Index []int
}

// List returns the tagged fields of a struct type, those of embedded structs included.
func List(structType reflect.Type) []Field {
	var found []Field
	for _, field := range reflect.VisibleFields(structType) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			found = append(found, Field{name, field.Type, field.Index})
		}
	}
	return found
}
