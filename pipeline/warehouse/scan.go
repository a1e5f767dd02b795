package warehouse

import (
	"cmp"
	"database/sql"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
)

// StringList is the field type for a list of text. A null element becomes "".
type StringList []string

// Scan implements sql.Scanner.
func (l *StringList) Scan(value any) error {
	items, _ := value.([]any)
	*l = make(StringList, len(items))
	for i, item := range items {
		(*l)[i], _ = item.(string)
	}
	return nil
}

// resultSet is the rows of a query, as the driver's values.
type resultSet struct {
	Columns []string
	Rows    [][]any
}

func readResultSet(rows *sql.Rows) (result *resultSet, err error) {
	result = &resultSet{}
	if result.Columns, err = rows.Columns(); err != nil {
		return nil, err
	}
	destinations := make([]any, len(result.Columns))
	for rows.Next() {
		values := make([]any, len(destinations))
		for i := range values {
			destinations[i] = &values[i]
		}
		if err := rows.Scan(destinations...); err != nil {
			return nil, err
		}
		result.Rows = append(result.Rows, values)
	}
	return result, nil
}

func decodeRows[T any](result *resultSet, zone *time.Location) ([]T, error) {
	rows := make([]T, len(result.Rows))
	fields := reflect.VisibleFields(reflect.TypeFor[T]())
	for i, column := range result.Columns {
		index := slices.IndexFunc(fields, func(field reflect.StructField) bool { return getColumnName(field) == column })
		if index < 0 {
			return nil, fmt.Errorf("%s has no field for the column %s", reflect.TypeFor[T](), column)
		}
		for j, values := range result.Rows {
			if err := setField(reflect.ValueOf(&rows[j]).Elem().FieldByIndex(fields[index].Index), values[i], zone); err != nil {
				return nil, fmt.Errorf("column %s: %w", column, err)
			}
		}
	}
	return rows, nil
}

func getColumnName(field reflect.StructField) string {
	jsonName, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return cmp.Or(field.Tag.Get("db"), jsonName)
}

// setField stores one of the driver's values in field, which is zero.
func setField(field reflect.Value, value any, zone *time.Location) error {
	if field.Kind() == reflect.Pointer {
		if value == nil {
			return nil
		}
		field.Set(reflect.New(field.Type().Elem()))
		field = field.Elem()
	}
	switch target := field.Addr().Interface().(type) {
	case sql.Scanner:
		return target.Scan(value)
	case *time.Time:
		if instant, ok := value.(time.Time); ok {
			*target = instant.In(zone)
		}
		return nil
	}
	switch {
	case value == nil && field.Kind() != reflect.String:
		return fmt.Errorf("null does not fit the type %s", field.Type())
	case field.Kind() == reflect.String:
		return convertValue(value, field.SetString)
	case field.Kind() == reflect.Bool:
		return convertValue(value, field.SetBool)
	case field.CanFloat():
		return convertValue(value, field.SetFloat)
	default:
		return convertValue(value, field.SetInt)
	}
}

// convertValue converts value as database/sql does, and passes it to set.
func convertValue[T any](value any, set func(T)) error {
	var converted sql.Null[T]
	err := converted.Scan(value)
	set(converted.V)
	return err
}
