package test

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/internal/sample"
)

var examplePattern = regexp.MustCompile("(?s)\n### ([^\n]+)\n.*?```sql\n(.*?)```")

func TestCookbookQueriesReturnRowsOnDemoLake(t *testing.T) {
	page, err := os.ReadFile("../docs/sql.md")
	requireNoError(t, err)
	examples := examplePattern.FindAllStringSubmatch(string(page), -1)
	if blocks := strings.Count(string(page), "```sql"); len(examples) != blocks || blocks < 15 {
		t.Fatalf("%d questions for %d queries", len(examples), blocks)
	}
	t.Setenv("TOKENLAKE_NOW", sampleNow)
	demo := newLake(t)
	demo.ingest(generateSampleHome(t, sample.Options{Seed: 1}))
	for _, match := range examples {
		t.Run(match[1], func(t *testing.T) {
			rows := queryRows[map[string]json.RawMessage](testLake{t, demo.dir}, match[2])
			if len(rows) == 0 {
				t.Fatal("no rows")
			}
			for column := range rows[0] {
				if !hasValue(rows, column) {
					t.Errorf("%s is null in every row", column)
				}
			}
		})
	}
}

func hasValue(rows []map[string]json.RawMessage, column string) bool {
	for _, row := range rows {
		if string(row[column]) != "null" {
			return true
		}
	}
	return false
}
