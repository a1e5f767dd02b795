package test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/internal/cli/reportcmd"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
)

// transformLines returns a function that applies transform to each line of a log.
func transformLines(transform func(line []byte) []byte) func([]byte) []byte {
	return func(log []byte) (changed []byte) {
		for line := range bytes.Lines(log) {
			changed = append(append(changed, transform(bytes.TrimSpace(line))...), '\n')
		}
		return changed
	}
}

func TestLogFormattingVariantsProduceSameRows(t *testing.T) {
	variants := map[string]func([]byte) []byte{
		"byte order mark": func(log []byte) []byte { return append([]byte("\uFEFF"), log...) },
		"CRLF and blanks": transformLines(func(line []byte) []byte { return fmt.Appendf(nil, "\r\n \t\r\n  %s \r", line) }),
		"other timestamp format": func(log []byte) []byte {
			return regexp.MustCompile(`("timestamp":"[0-9-]{10})T([0-9:.]+)Z"`).ReplaceAll(log, []byte(`$1 $2+0000"`))
		},
		"no last newline": bytes.TrimSpace,
		"unknown fields and invalid UTF-8": transformLines(func(line []byte) []byte {
			return fmt.Appendf(nil, "{\"type\":\"novel\",\"payload\":null}\n{\"novel\":[null,\"\xff\xfe\"],%s", line[1:])
		}),
		"sorted and spaced": transformLines(func(line []byte) []byte {
			var value any
			decoder := json.NewDecoder(bytes.NewReader(line))
			decoder.UseNumber()
			requireNoError(t, decoder.Decode(&value))
			indented, err := json.MarshalIndent(value, " ", "")
			requireNoError(t, err)
			return bytes.ReplaceAll(indented, []byte("\n"), nil)
		}),
	}
	const facts = `
		select source || event_id || billing_tokens || occurred_at || project as fact from spend
		union all select tool_call_id || tool_name || coalesce(result_bytes, -1) from tool_calls
		union all select kind || occurred_at from messages
		union all select reason from skipped_records
		order by 1`
	clean, home := newLake(t), generateSmallHome(t)
	clean.ingest(home)
	expected := queryRows[struct{ Fact string }](clean, facts)
	for name, transform := range variants {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			specialCharacterHome := filepath.Join(t.TempDir(), `it's a [b]*? "c" x=y %41 é`)
			requireNoError(t, os.CopyFS(specialCharacterHome, os.DirFS(home)))
			requireNoError(t, filepath.WalkDir(specialCharacterHome, func(path string, _ fs.DirEntry, err error) error {
				if err != nil || filepath.Ext(path) != ".jsonl" {
					return err
				}
				log, err := os.ReadFile(path)
				requireNoError(t, err)
				return os.WriteFile(path, transform(log), 0o600)
			}))
			l := testLake{t, filepath.Join(specialCharacterHome, "source=lake")}
			l.ingest(specialCharacterHome)
			if diff := cmp.Diff(expected, queryRows[struct{ Fact string }](l, facts)); diff != "" || len(expected) == 0 {
				t.Errorf("(-clean +variant):\n%.2000s", diff)
			}
		})
	}
}

func TestNamesWithMarkupAreEscaped(t *testing.T) {
	const name = "=x'); drop table spend;--|\n# <script>[a](b)`*c*\x1b[31m\u202e"
	text, err := json.Marshal(name)
	requireNoError(t, err)
	var log strings.Builder
	for i := range 12 {
		fmt.Fprintf(&log, `{"type":"assistant","sessionId":%[1]s,"cwd":%[1]s,"gitBranch":%[1]s,"version":%[1]s,`+
			`"timestamp":"2026-12-%[2]dT10:00:00Z","message":{"id":"m%[2]d","model":%[3]s,`+
			`"usage":{"input_tokens":9000,"cache_read_input_tokens":%[4]d,"output_tokens":50},`+
			`"content":[{"type":"tool_use","id":"toolu_%[2]d","name":%[1]s}]}}`+"\n"+
			`{"type":"user","timestamp":"2026-12-%[2]dT10:00:01Z","message":{"content":[{"type":"tool_result","tool_use_id":"toolu_%[2]d","content":"%[5]s"}]}}`+"\n",
			text, 14+i, []string{string(text), `"claude-opus-5"`, `"claude-opus-5"`}[i%3], 90000*(i%2), strings.Repeat("x", 40000))
	}
	l := newLake(t)
	l.ingest(sourcetest.WriteHome(t, map[string]string{".claude/projects/p/s.jsonl": log.String()}))
	if actual := queryRows[struct{ Project string }](l, "select distinct project from spend", "--project", name); len(actual) != 1 || actual[0].Project != name {
		t.Errorf("filtering with --project returned %q", actual)
	}

	commands := [][]string{
		{"usage", "--by", "model,project,branch,session"}, {"sql", "select * from tool_calls"}, {"audit", "latest"}, {"explain", "latest"},
		{"cache", "--breaks"}, {"budget", "--limit", "1000", "--project", name},
	}
	for _, command := range reportcmd.Program.NewCommand(cli.Environment{}).Commands() {
		if command.Args == nil {
			commands = append(commands, []string{command.Name()})
		}
	}
	unescapedMarkupPattern := regexp.MustCompile(`[^\\](<script|\[a\]\(|\*c\*)|--\|.*script`)
	for _, command := range commands {
		_, markdown, _ := l.run(reportcmd.Program, command...)
		for line := range strings.Lines(markdown) {
			isCode := strings.HasPrefix(line, "    ")
			if strings.ContainsFunc(line[:len(line)-1], unicode.IsControl) || strings.Contains(line, "\u202e") || !isCode && unescapedMarkupPattern.MatchString(line) {
				t.Errorf("%q wrote %q", command, line)
			}
		}
		_, csvOutput, _ := l.run(reportcmd.Program, append(command, "--format", "csv")...)
		reader := csv.NewReader(strings.NewReader(csvOutput))
		reader.FieldsPerRecord = -1
		rows, err := reader.ReadAll()
		requireNoError(t, err)
		for _, row := range rows {
			for _, field := range row {
				if strings.HasPrefix(field, "=") || strings.ContainsFunc(field, unicode.IsControl) {
					t.Errorf("%q wrote the field %q", command, field)
				}
			}
		}
	}
}
