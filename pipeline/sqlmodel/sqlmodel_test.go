package sqlmodel_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/sqlmodel"
)

const viewHeader = "/*\ndescription = \"A view.\"\ngrain = \"one row\"\n*/\n"

func loadFiles(files map[string]string) (*sqlmodel.Catalog, error) {
	fileSystem := fstest.MapFS{}
	for path, text := range files {
		fileSystem[path] = &fstest.MapFile{Data: []byte(text)}
	}
	return sqlmodel.Load(fileSystem, nil)
}

func TestLoadRejectsInvalidFiles(t *testing.T) {
	const macro = "/*\nparameters = [\"column\"]\n*/\nsum({{.column}})"
	for expected, files := range map[string]map[string]string{
		`unknown model "absent"`:           {"marts/a.sql": viewHeader + `{{if true}}from {{ref "absent"}}{{end}}`},
		`function "absent" not defined`:    {"marts/a.sql": viewHeader + `select {{absent}}`},
		`unknown model "system/absent"`:    {"reports/r/q.sql": `{{include "system/absent" .}}`},
		`unknown model "parent"`:           {"reports/r/q.sql": "/*\ninherits = [\"parent\"]\n*/\nselect 1"},
		"takes the arguments [column]":     {"macros/total.sql": macro, "reports/r/q.sql": `select {{total}}`},
		"dependency cycle":                 {"marts/a.sql": viewHeader + `from {{ref "b"}}`, "marts/b.sql": viewHeader + `from {{ref "a"}}`},
		"needs a description and a grain":  {"marts/a.sql": "select 1"},
		"decode the header":                {"reports/r/q.sql": "/*\nmaterialised_typo = true\n*/\nselect 1"},
		"the name a is already in use":     {"marts/a.sql": viewHeader + "select 1", "staging/a.sql": viewHeader + "select 1"},
		`unknown model "inside_arguments"`: {"macros/total.sql": macro, "reports/r/q.sql": `{{total (ref "inside_arguments")}}`},
	} {
		if _, err := loadFiles(files); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("Load(%v) returned %v, expected an error with %q", files, err, expected)
		}
	}
}

func TestRenderPrintsValuesAsLiterals(t *testing.T) {
	catalog, err := loadFiles(map[string]string{
		"marts/a.sql":            viewHeader + "select 1",
		"macros/total.sql":       "/*\nparameters = [\"column\"]\n*/\nsum({{.column}})",
		"reports/r/value.sql":    `1 -{{.}}`,
		"reports/r/macro.sql":    `select {{total "x"}}, {{total (identifier .)}}, {{total (literal .)}} from {{ref "a"}}`,
		"reports/r/unquoted.sql": `select {{total .}}`,
	})
	if err != nil {
		t.Fatal(err)
	}
	context := sqlmodel.Context{Ref: func(target, _ any) (sqlmodel.SQL, error) { return sqlmodel.SQL(fmt.Sprint("s.", target)), nil }}
	for _, c := range []struct {
		name     string
		data     any
		expected sqlmodel.SQL
	}{
		{"r/value", "it's; --\x00", "1 -'it''s; --\uFFFD'"},
		{"r/value", -2, "1 -(-2)"},
		{"r/value", new(0.5), "1 -5e-01"},
		{"r/value", (*int)(nil), "1 -null"},
		{"r/value", []string{"a", "b"}, "1 -'a', 'b'"},
		{"r/value", []string{}, "1 -null"},
		{"r/value", time.UnixMicro(7), "1 -timestamp_micros(7)"},
		{"r/macro", `a"b`, `select sum(x), sum("a""b"), sum('a"b') from s.a`},
	} {
		if actual, err := catalog.Render(c.name, c.data, context); actual != c.expected || err != nil {
			t.Errorf("Render(%s, %v) = %q, %v; expected %q", c.name, c.data, actual, err, c.expected)
		}
	}
	if actual, err := catalog.Render("r/unquoted", "1); drop table a; --", context); err == nil {
		t.Errorf("a string was accepted as a macro's argument: %s", actual)
	}
}

func TestColumnDescriptionsAreInherited(t *testing.T) {
	catalog, err := loadFiles(map[string]string{
		"macros/first.sql":  "/*\n[columns]\na = \"first\"\nb = \"first\"\nc = \"first\"\n*/\n1",
		"macros/second.sql": "/*\n[columns]\nb = \"second\"\nc = \"second\"\n*/\n1",
		"reports/r/q.sql":   "/*\ninherits = [\"first\", \"second\"]\n[columns]\nc = \"own\"\n*/\nselect 1",
	})
	if err != nil {
		t.Fatal(err)
	}
	for column, expected := range map[string]string{"a": "first", "b": "second", "c": "own", "d": ""} {
		if actual := catalog.DescribeColumn(catalog.Lookup("r/q"), column); actual != expected {
			t.Errorf("the column %s has the description %q, expected %q", column, actual, expected)
		}
	}
}
