package test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// assertJSON implements "json PATH=VALUE...", which compares values in the JSON of the last command's output.
//
// A path is keys and indexes with dots between them. The step * selects every element, whose values are then joined
// by commas, and the step length the number of elements. Numbers are rounded to 9 significant digits, and a missing key is null.
func assertJSON(ts *testscript.TestScript, _ bool, args []string) {
	output := ts.ReadFile("stdout")
	var document any
	ts.Check(json.Unmarshal([]byte(output), &document))
	for _, assertion := range args {
		path, expected, _ := strings.Cut(assertion, "=")
		if actual := formatJSONPath(document, strings.Split(path, ".")); actual != expected {
			ts.Fatalf("%s is %s, expected %s", path, actual, expected)
		}
	}
	fmt.Fprint(ts.Stdout(), output) // for the next assertion
}

func formatJSONPath(value any, path []string) string {
	if len(path) == 0 {
		switch value := value.(type) {
		case nil:
			return "null"
		case float64:
			rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 9, 64), 64)
			return strconv.FormatFloat(rounded+0, 'f', -1, 64)
		default:
			return fmt.Sprint(value)
		}
	}
	if object, isObject := value.(map[string]any); isObject {
		return formatJSONPath(object[path[0]], path[1:])
	}
	elements, isList := value.([]any)
	switch index, err := strconv.Atoi(path[0]); {
	case path[0] == "length":
		return strconv.Itoa(len(elements))
	case isList && path[0] == "*":
		values := make([]string, len(elements))
		for i, element := range elements {
			values[i] = formatJSONPath(element, path[1:])
		}
		return strings.Join(values, ",")
	case err == nil && index < len(elements):
		return formatJSONPath(elements[index], path[1:])
	default:
		return "<no " + path[0] + ">"
	}
}
