package export

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/schema"
)

func newTestRedactor(t testing.TB, secret string) *rowRedactor {
	t.Helper()
	words, err := loadVocabulary([]string{"claude-opus-4-5", "acme-router", "/opt/private/m.gguf"})
	if err != nil {
		t.Fatal(err)
	}
	return &rowRedactor{textRedactor: textRedactor{newPseudonymizer([]byte(secret)), words}, user: "ann"}
}

// templates embed a secret, in place of each $, in the syntax that some policy preserves.
var templates = []string{
	"$", "/home/$/notes.txt", `C:\Users\$`, "~/$", "https://ann:$@example.com/v1", "$\n$", "main,$", `{"$":5}`, `{"full":"$"}`, `[1,"$"]`,
	"$/claude-opus-4-5", "openrouter/$/claude-opus-4-5", "arn:aws:$/us.anthropic.claude-opus-4-5-v1:0", "$.anthropic.claude-opus-4-5",
	"claude-opus-4-5@$", "claude-opus-4-5-$", "$-20260101[1m]", "gpt-5:$", "mcp__$__Read", "mcp__github__$", "mcp__$", "$_20250305",
	"git status; $ _ >", "env $", "python3.$", "1.2.3-$", "1.2.3 ($)", "ses_$", "agent-$", "$-0123456789abcdef", "not valid JSON: $",
}

// generateSecret returns a word of 5 to 20 characters that is in no vocabulary and is not hexadecimal.
func generateSecret(random *rand.Rand) string {
	alphabets := []string{"abcdefghijklmnopqrstuvwxyz", "abcXYZ0123456789", "ab12-_.+", "äßé密码"}
	alphabet := []rune(alphabets[random.IntN(len(alphabets))])
	secret := []rune("qz")
	for range 3 + random.IntN(16) {
		secret = append(secret, alphabet[random.IntN(len(alphabet))])
	}
	return string(secret)
}

// Each row has a secret in one column, so a failure names the column that leaks it.
func TestExportRevealsNoSecretInAnyTextColumn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	redactor := newTestRedactor(t, "secret")
	for _, table := range schema.Tables {
		for _, column := range table.Columns {
			if column.Kind != schema.Text {
				continue
			}
			rows := table.NewRows(4 * len(templates))
			var inputs []string
			for i, row := range rows {
				inputs = append(inputs, strings.ReplaceAll(templates[i%len(templates)], "$", generateSecret(random)))
				*column.TextCell(row) = inputs[i]
			}
			redactor.redactRows(lake.File{Table: table}, rows)
			for i, row := range rows {
				// A pseudonym has no z, so this also detects a part of the secret.
				if actual := *column.TextCell(row); actual == "" || strings.Contains(strings.ToLower(actual), "qz") {
					t.Errorf("%s.%s exports %q as %q", table.Name, column.Name, inputs[i], actual)
				}
			}
		}
	}
}

func TestRedactTextKeepsKnownWordsAndSyntax(t *testing.T) {
	redactor := newTestRedactor(t, "secret")
	pseudonymPattern := regexp.MustCompile(`hidden-[0-9a-p]{10}`)
	for _, test := range []struct {
		policy         schema.ExportPolicy
		text, expected string // * stands for a pseudonym
	}{
		{schema.ExportID, "5f0c2a9e-1b7d-4c3a-9e21-7a64d0b8c113", "5f0c2a9e-1b7d-4c3a-9e21-7a64d0b8c113"},
		{schema.ExportID, "merger-notes", "*"},
		{schema.ExportVersion, "0.155.0-alpha.2.6", "0.155.0-alpha.2.6"},
		{schema.ExportVersion, "10.0.0.12", "*"},
		{schema.ExportModel, "qwen3:14b", "qwen3:14b"},
		{schema.ExportModel, "Acme-Router", "Acme-Router"},
		{schema.ExportModel, "/opt/private/m.gguf", "/*/*"},
		{schema.ExportModel, "/models/code/gpt-5", "/*/gpt-5"},
		{schema.ExportModel, "1234-5678", "*"},
		{schema.ExportModel, "merger-20260101[1m]", "*-20260101[1m]"},
		{schema.ExportModel, "arn:aws:bedrock:us-east-1:123456789012:x/us.anthropic.claude-opus-4-5-v1:0", "/*/us.anthropic.claude-opus-4-5-v1:0"},
		{schema.ExportProvider, "amazon-bedrock", "amazon-bedrock"},
		{schema.ExportTool, "web_search_20250305", "web_search_20250305"},
		{schema.ExportTool, "mcp__github__open_merger", "mcp__github__*"},
		{schema.ExportContext, "CLAUDE.md", "CLAUDE.md"},
		{schema.ExportCommand, "cd _; env python3.12 -m pytest _ >; deploy.sh _", "cd _; env python3.12 -m pytest _ >; * _"},
		{schema.ExportCounts, `{"full":3,"merger":4}`, `{"full":3,"*":4}`},
		{schema.ExportMessage, "input_tokens is above the limit of 100000000", "input_tokens is above the limit of 100000000"},
	} {
		actual := pseudonymPattern.ReplaceAllString(redactor.redactText(&schema.Column{Share: test.policy}, test.text), "*")
		if actual != test.expected {
			t.Errorf("policy %s exports %q as %q, expected %q", test.policy, test.text, actual, test.expected)
		}
	}
}

func TestNameHasOnePseudonymInAllColumns(t *testing.T) {
	redactor := newTestRedactor(t, "secret")
	redact := func(policy schema.ExportPolicy, text string) string {
		return redactor.redactText(&schema.Column{Share: policy}, text)
	}
	server := redact(schema.ExportServer, "billing")
	if tool := redact(schema.ExportTool, "mcp__billing__Read"); tool != "mcp__"+server+"__Read" {
		t.Errorf("the tool is %q, expected it to name the server %q", tool, server)
	}
	if name := redact(schema.ExportContext, "billing"); name != server || server == redact(schema.ExportServer, "payroll") {
		t.Errorf("the context name is %q, expected %q, which no other server has", name, server)
	}
}

// The derived key is not keyed with the secret, so it must not depend on a pseudonymized cell.
func TestDerivedKeyDependsOnlyOnRevealedCells(t *testing.T) {
	deriveKey := func(secret, program string) []byte {
		run := &schema.RTKRun{OccurredAt: 1, Program: program, Project: "/" + secret}
		newTestRedactor(t, secret).redactRows(lake.File{Table: schema.RTKRuns}, []schema.Row{schema.NewRow(run)})
		return run.ID[:]
	}
	if !bytes.Equal(deriveKey("one", "hunter2"), deriveKey("two", "swordfish")) {
		t.Error("the key depends on the secret, the project or an unknown program")
	}
	if bytes.Equal(deriveKey("one", "git"), deriveKey("one", "ls")) {
		t.Error("the key does not depend on a known program")
	}
}

func FuzzRedactModel(f *testing.F) {
	for _, template := range templates {
		f.Add(template)
	}
	redactor := newTestRedactor(f, "secret")
	f.Fuzz(func(t *testing.T, template string) {
		if actual := redactor.redactModel(strings.ReplaceAll(template, "$", "qzx")); strings.Contains(actual, "qzx") {
			t.Errorf("the model %q is exported as %q", template, actual)
		}
	})
}
