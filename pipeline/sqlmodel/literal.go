package sqlmodel

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
)

// SQL is text that is part of a statement. A template prints any other value as a literal.
type SQL string

// FormatLiteral returns value as a literal that DuckDB and Spark both accept.
// A slice becomes a comma-separated list, and an empty slice or a nil pointer becomes null.
func FormatLiteral(value any) (SQL, error) {
	switch value := value.(type) {
	case SQL:
		return value, nil
	case time.Time:
		return SQL(fmt.Sprintf("timestamp_micros(%d)", value.UnixMicro())), nil
	case calendar.Date:
		return "date " + QuoteText(value.String()), nil
	}
	switch reflected := reflect.Indirect(reflect.ValueOf(value)); {
	case !reflected.IsValid(), reflected.Kind() == reflect.Slice && reflected.Len() == 0:
		return "null", nil
	case reflected.Type() != reflect.TypeOf(value):
		return FormatLiteral(reflected.Interface())
	case reflected.Kind() == reflect.String:
		return QuoteText(reflected.String()), nil
	case reflected.Kind() == reflect.Bool, reflected.CanInt(), reflected.CanUint():
		return parenthesizeNegative(fmt.Sprint(value)), nil
	case reflected.CanFloat():
		return parenthesizeNegative(strconv.FormatFloat(reflected.Float(), 'e', -1, 64)), nil
	case reflected.Kind() == reflect.Slice:
		return formatList(reflected)
	default:
		return "", fmt.Errorf("a value of type %T has no SQL literal", value)
	}
}

// parenthesizeNegative keeps a minus sign in the template from forming a comment with the number's own.
func parenthesizeNegative(number string) SQL {
	if strings.HasPrefix(number, "-") {
		number = "(" + number + ")"
	}
	return SQL(number)
}

func formatList(list reflect.Value) (SQL, error) {
	items := make([]string, list.Len())
	for i := range items {
		item, err := FormatLiteral(list.Index(i).Interface())
		if err != nil {
			return "", err
		}
		items[i] = string(item)
	}
	return SQL(strings.Join(items, ", ")), nil
}

// QuoteText returns text as a string literal. NUL and invalid UTF-8, which DuckDB rejects, become U+FFFD.
func QuoteText(text string) SQL {
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
	return SQL("'" + strings.ReplaceAll(text, "'", "''") + "'")
}

// QuoteIdentifier returns name as a quoted identifier.
func QuoteIdentifier(name string) SQL { return SQL(`"` + strings.ReplaceAll(name, `"`, `""`) + `"`) }

func quoteIdentifiers(names []string) SQL {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = string(QuoteIdentifier(name))
	}
	return SQL(strings.Join(quoted, ", "))
}

var typePattern = regexp.MustCompile(`^[a-z<>]+$`)

func formatType(name string) (SQL, error) {
	if !typePattern.MatchString(name) {
		return "", fmt.Errorf("invalid SQL type name %q", name)
	}
	return SQL(name), nil
}
