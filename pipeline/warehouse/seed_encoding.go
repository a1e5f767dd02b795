package warehouse

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/internal/fields"
)

// seed is a small table that does not come from the lake, as the arguments of DuckDB's from_json.
type seed struct{ JSON, Structure string }

type seedColumn struct{ name, sqlType string }

func encodeSeed(rows any, columns []seedColumn) (seed, error) {
	var members []string
	for _, column := range columns {
		members = append(members, fmt.Sprintf("%q: %q", column.name, column.sqlType))
	}
	data, err := json.Marshal(rows)
	return seed{string(data), "[{" + strings.Join(members, ", ") + "}]"}, err
}

func encodeStructs[T any](rows []T) (seed, error) {
	var columns []seedColumn
	for _, field := range fields.List(reflect.TypeFor[T]()) {
		columns = append(columns, seedColumn{field.Name, getSQLType(field.Type)})
	}
	return encodeSeed(rows, columns)
}

func getSQLType(goType reflect.Type) string {
	if goType == reflect.TypeFor[time.Time]() {
		return "timestamptz"
	}
	switch goType.Kind() {
	case reflect.Pointer:
		return getSQLType(goType.Elem())
	case reflect.Slice:
		return getSQLType(goType.Elem()) + "[]"
	case reflect.Bool:
		return "boolean"
	case reflect.Int, reflect.Int64:
		return "bigint"
	case reflect.Float64:
		return "double"
	default:
		return "varchar"
	}
}
