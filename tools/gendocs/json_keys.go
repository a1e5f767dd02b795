package main

import (
	"encoding"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/internal/fields"
	"github.com/tokenlake/tokenlake/pipeline/render"
)

// keySets holds the keys of each object in a JSON value, by the object's path as jq writes it.
type keySets map[string]map[string]bool

func (s keySets) addKey(path, key string) {
	if s[path] == nil {
		s[path] = map[string]bool{}
	}
	s[path][key] = true
}

// addValue adds the keys of a decoded JSON value.
func (s keySets) addValue(path string, value any) {
	if strings.HasSuffix(path, "_by_mode") { // its keys are data
		return
	}
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			s.addKey(path, key)
			s.addValue(path+"."+key, member)
		}
	case []any:
		for _, element := range value {
			s.addValue(path+"[]", element)
		}
	}
}

// addType adds the keys that a type can have, which includes those of empty lists and omitted fields.
func (s keySets) addType(path string, goType reflect.Type) {
	pointer := reflect.PointerTo(goType)
	if pointer.Implements(reflect.TypeFor[json.Marshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		return
	}
	switch goType.Kind() {
	case reflect.Pointer:
		s.addType(path, goType.Elem())
	case reflect.Slice:
		s.addType(path+"[]", goType.Elem())
	case reflect.Struct:
		for _, field := range fields.List(goType) {
			s.addKey(path, field.Name)
			s.addType(path+"."+field.Name, field.Type)
		}
	}
}

// write adds one list item for the objects that have the same keys. It abbreviates totalsKeys as TOTALS.
func (s keySets) write(d *render.Document, totalsKeys []string) {
	var lists []string
	pathsByList := map[string][]string{}
	for _, path := range slices.Sorted(maps.Keys(s)) {
		keys := slices.Sorted(maps.Keys(s[path]))
		if own := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return slices.Contains(totalsKeys, key) }); len(own)+len(totalsKeys) == len(keys) {
			keys = append([]string{"TOTALS"}, own...)
		}
		list := strings.Join(keys, ", ")
		if pathsByList[list] == nil {
			lists = append(lists, list)
		}
		pathsByList[list] = append(pathsByList[list], "`."+strings.TrimPrefix(path, ".")+"`")
	}
	var items []render.Markdown
	for _, list := range lists {
		items = append(items, render.Textf("%s: %s", render.Markdown(strings.Join(pathsByList[list], ", ")), list))
	}
	d.Bullets(items...)
}
