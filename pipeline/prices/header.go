package prices

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxColumnCount limits the width of a prices file, since each row keeps a cell for every column.
const maxColumnCount = 100

// validateHeader accepts extra columns, such as one for remarks,
// but not one that may be a misspelling of a column that header lacks: its values would be ignored.
func validateHeader(header, columns []string) error {
	indexes := map[string]int{}
	for i, name := range header {
		if _, isDuplicate := indexes[name]; isDuplicate && slices.Contains(columns, name) {
			return fmt.Errorf("there are two columns %q", name)
		}
		if name != "" {
			indexes[name] = i
		}
	}
	if len(indexes) > maxColumnCount {
		return fmt.Errorf("%d columns exceed the limit of %d", len(indexes), maxColumnCount)
	}
	missingColumns := slices.DeleteFunc(slices.Clone(columns), func(column string) bool { return slices.Contains(header, column) })
	for _, name := range header {
		if name == "" || slices.Contains(columns, name) || remarkPattern.MatchString(name) {
			continue
		}
		if column := findIntendedColumn(name, missingColumns); column != "" {
			return fmt.Errorf("unknown column %q resembles %q; use one of %s, or add the word note to its name to have it ignored",
				name, column, strings.Join(columns, ","))
		}
	}
	return nil
}

var remarkPattern = regexp.MustCompile(`note|remark|comment|description|url|link`)

// synonymPatterns match the names that other price tables use for a column.
var synonymPatterns = map[string]*regexp.Regexp{
	"provider":               regexp.MustCompile(`provider|vendor|seller`),
	"aliases":                regexp.MustCompile(`alias`),
	"valid_from":             regexp.MustCompile(`^(valid|date$|from)|start|since|effective|begin|from(_date)?$`),
	"valid_to":               regexp.MustCompile(`^(valid|to$|end(s|_|$))|until|expir|_to$|to_date`),
	"input":                  regexp.MustCompile(`input|prompt|(^|_)in(_|$)`),
	"cache_read":             regexp.MustCompile(`cach|(^|_)read`),
	"cache_write_5m":         regexp.MustCompile(`cach|write|5m`),
	"cache_write_1h":         regexp.MustCompile(`cach|write|1h`),
	"output":                 regexp.MustCompile(`output|completion|(^|_)out(_|$)`),
	"long_context_threshold": regexp.MustCompile(`long_|threshold`),
	"fast_multiplier":        regexp.MustCompile(`fast|multiplier`),
}

// findIntendedColumn returns the column nearest to name among those that it resembles, or "".
func findIntendedColumn(name string, columns []string) (intended string) {
	nearestDistance := 0
	for _, column := range columns {
		distance := levenshtein.ComputeDistance(name, column)
		pattern := synonymPatterns[column]
		isSimilar := distance <= max(2, len(column)/3) || pattern != nil && pattern.MatchString(name)
		if isSimilar && (intended == "" || distance < nearestDistance) {
			intended, nearestDistance = column, distance
		}
	}
	return intended
}
