package test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/shell"
)

// jsonTree is a decoded JSON value, for truths with too many keys to name.
type jsonTree struct{ value any }

func (j *jsonTree) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &j.value) }

// getPath returns the value at a path such as "gain.classic", or null if it is missing.
func (j jsonTree) getPath(path string) jsonTree {
	for key := range strings.SplitSeq(path, ".") {
		j = jsonTree{j.getMembers()[key]}
	}
	return j
}

func (j jsonTree) getMembers() map[string]any {
	members, _ := j.value.(map[string]any)
	return members
}

func (j jsonTree) listItems() []jsonTree {
	var items []jsonTree
	values, _ := j.value.([]any)
	for _, value := range values {
		items = append(items, jsonTree{value})
	}
	return items
}

// indexByKey turns a list of objects into one object.
func (j jsonTree) indexByKey(key string) jsonTree {
	members := map[string]any{}
	for _, item := range j.listItems() {
		members[fmt.Sprint(item.getPath(key).value)] = item.value
	}
	return jsonTree{members}
}

// selectTuples turns a list of objects into lists of some of their values.
func (j jsonTree) selectTuples(keys ...string) jsonTree {
	var tuples []any
	for _, item := range j.listItems() {
		var tuple []any
		for _, key := range keys {
			tuple = append(tuple, item.getPath(key).value)
		}
		tuples = append(tuples, tuple)
	}
	return jsonTree{tuples}
}

// requireSubset requires that actual contains expected. The objects of actual may have additional keys.
func (c corpusCase) requireSubset(path string, expected, actual jsonTree) {
	c.Helper()
	switch value := expected.value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			member, ok := actual.getMembers()[key]
			if !ok {
				c.Errorf("%s lacks %s", path, key)
				continue
			}
			c.requireSubset(path+"."+key, jsonTree{value[key]}, jsonTree{member})
		}
	case []any:
		items := actual.listItems()
		if len(items) != len(value) {
			c.Fatalf("%s has %d items, expected %d", path, len(items), len(value))
		}
		for i, item := range expected.listItems() {
			c.requireSubset(fmt.Sprintf("%s[%d]", path, i), item, items[i])
		}
	case float64:
		if number, ok := actual.value.(float64); !ok || math.Abs(number-value) > 1e-9*math.Abs(value) {
			c.Errorf("%s is %v, expected %v", path, actual.value, value)
		}
	default:
		if actual.value != value {
			c.Errorf("%s is %v, expected %v", path, actual.value, value)
		}
	}
}

func TestCorpusRTK(t *testing.T) {
	forEachCorpusCase(t, "rtk/*", func(c corpusCase) {
		c.Parallel()
		l, truth := newLake(c), readTruth[jsonTree](c)
		if truth.getPath("both_ingested").value != nil {
			c.requireRTKReset(l, truth)
			return
		}
		l.ingest(c.copyDirectory("home"))
		for rtkTable, lakeTable := range map[string]string{
			"commands": "rtk_runs", "parse_failures": "rtk_failures", "hook_decisions": "rtk_decisions", "recall_events": "rtk_recalls",
		} {
			c.requireSubset(lakeTable, truth.getPath("row_counts."+rtkTable), queryRows[jsonTree](l, "select nullif(count(*), 0) as n from "+lakeTable)[0].getPath("n"))
		}
		c.requireGain(l, truth.getPath("gain"))
		c.requireRecentGain(l, truth.getPath("gain.recent"))
		c.requireEconomics(l, truth.getPath("economics"))
		adoption := runJSONReport[jsonTree](l, "adoption")
		c.requireSubset("adoption", truth.getPath("adoption.corrected"), adoption.getPath("summary"))
		expected, actual := truth.getPath("adoption.classic"), adoption.getPath("classic")
		for _, classic := range []jsonTree{expected, actual} { // truth.json lists them by file name
			classic.getMembers()["sessions"] = classic.getPath("sessions").indexByKey("session_id").value
		}
		c.requireSubset("adoption.classic", expected, actual)
	})
}

func (c corpusCase) requireRTKReset(sharedLake testLake, truth jsonTree) {
	require := func(l testLake, state string) {
		summary := runJSONReport[jsonTree](l, "gain").getPath("summary")
		c.requireSubset(state, truth.getPath(state+".classic"), summary)
		c.requireSubset(state, truth.getPath(state+".corrected"), summary)
	}
	home := filepath.Join(c.TempDir(), "home") // one path, so that the second run finds a checkpoint
	for _, state := range []string{"before", "after"} {
		requireNoError(c, os.RemoveAll(home))
		requireNoError(c, os.Rename(c.copyDirectory(state+"/home"), home))
		separateLake := newLake(c)
		separateLake.ingest(home)
		require(separateLake, state)
		sharedLake.ingest(home)
	}
	require(sharedLake, "both_ingested")
}

func (c corpusCase) requireGain(l testLake, truth jsonTree) {
	actual := runJSONReport[jsonTree](l, "gain", "--all", "--graph", "--history", "--failures")
	classic := truth.getPath("classic")
	c.requireSubset("corrected", truth.getPath("corrected"), actual)
	for _, key := range []string{"summary", "daily", "weekly", "monthly"} {
		c.requireSubset(key, classic.getPath(key), actual.getPath(key))
	}
	c.requireSubset("graph", classic.getPath("graph"), actual.getPath("graph").selectTuples("date", "saved_tokens"))
	c.requireSubset("history", classic.getPath("history").selectTuples("saved", "pct"), actual.getPath("history").selectTuples("saved", "pct"))
	for _, command := range classic.getPath("by_command").listItems() {
		command.getMembers()["rtk_cmd"] = "rtk " + stripArguments(command.getPath("rtk_cmd").value)
	}
	c.requireSubset("by_command", classic.getPath("by_command"), actual.getPath("by_command"))
	for tier, expected := range classic.getPath("quota_pct").getMembers() {
		quota := runJSONReport[jsonTree](l, "gain", "--quota", "--tier", tier).getPath("quota").listItems()
		c.requireSubset(tier, jsonTree{expected}, quota[len(quota)-1].getPath("quota_pct"))
	}
	for project, expected := range classic.getPath("project").getMembers() {
		c.requireSubset(project, jsonTree{expected}, runJSONReport[jsonTree](l, "gain", "--project", project).getPath("summary"))
	}
	if expected := classic.getPath("failures"); expected.value != nil {
		for _, failure := range expected.getPath("top").listItems() {
			failure.value.([]any)[0] = stripArguments(failure.listItems()[0].value)
		}
		actual.getPath("failures").getMembers()["top"] = actual.getPath("failures.top").selectTuples("command", "count").value
		c.requireSubset("failures", expected, actual.getPath("failures"))
	}
}

func stripArguments(line any) string {
	program, subcommand := shell.ParseUnquoted(fmt.Sprint(line))
	return strings.TrimSpace(program + " " + subcommand)
}

func (c corpusCase) requireRecentGain(l testLake, truth jsonTree) {
	for key, sql := range map[string]string{
		"weekly":  "select *, period_start as week_start, period_start + 6 as week_end from gain_recent where period_kind = 'week'",
		"monthly": "select *, strftime(period_start, '%Y-%m') as month from gain_recent where period_kind = 'month'",
	} {
		c.requireSubset("recent."+key, truth.getPath(key), runJSONReport[jsonTree](l, "sql", sql+" order by period_start"))
	}
	// The corpus predates rtk 1.0, whose total counts each loss as 0. scripts/rtk_versions.txtar checks that figure.
	delete(truth.getPath("summary").getMembers(), "total_saved")
	delete(truth.getPath("summary").getMembers(), "avg_savings_pct")
	c.requireSubset("recent.summary", truth.getPath("summary"), queryRows[jsonTree](l, `
		select *, commands as total_commands, input_tokens as total_input, output_tokens as total_output
		from gain_recent where period_kind = 'total'`)[0])
}

func (c corpusCase) requireEconomics(l testLake, truth jsonTree) {
	actual := runJSONReport[jsonTree](l, "economics", "--all")
	for _, key := range []string{"weekly", "monthly", "totals"} {
		c.requireSubset("economics."+key, truth.getPath(key), actual.getPath(key))
	}
	c.requireSubset("economics.daily", truth.getPath("daily_with_spend").indexByKey("label"), actual.getPath("daily").indexByKey("label"))
	for month, expected := range truth.getPath("classic_monthly_rtk_savings_pct").getMembers() {
		c.requireSubset(month, jsonTree{expected}, actual.getPath("monthly").indexByKey("label").getPath(month+".classic_rtk_savings_pct"))
	}
}
