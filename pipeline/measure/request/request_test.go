package request

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func assertEqual[T any](t *testing.T, expected, actual T) {
	t.Helper()
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("(-expected +actual):\n%s", diff)
	}
}

func parseBody(t *testing.T, kind Kind, body string) *Request {
	t.Helper()
	r, err := Parse(kind, "/v1/models/from-url:generateContent", []byte(body))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestMeasureJSONMatchesJavaScript(t *testing.T) {
	for value, expected := range map[string]int64{
		`null`:                          0,
		`"é🪨"`:                          5,
		`"\u00e9\ud83e\udea8"`:          5,
		`"<&>\u2028\/"`:                 7,
		`"\n\u000a\u0001\"\\"`:          16,
		`"\ud83e\u0041"`:                9,
		"{ \"a b\" :\n[ true, null ] }": 19,
		`[1.0, -0, 1e3, 0.00000010]`:    15,
		`[1e21, 1e999]`:                 12,
	} {
		if actual := measureJSON(jsonValue(value)); actual != expected {
			t.Errorf("measureJSON(%s): expected %d, actual %d", value, expected, actual)
		}
	}
}

func TestParseMeasuresEachProtocol(t *testing.T) {
	const system, user = `{"role":"developer"}`, `{"role":"user"}` // 20 and 15 characters
	for _, c := range []struct {
		kind           Kind
		body, expected string
	}{
		{
			AnthropicMessages, `{"model":"m","system":"abc","messages":[` + system + `,` + user + `,null],"tools":[{"name":"mcp__a__b"},{"type":"web"},{}]}`,
			"m 27 22 mcp__a__b=20 web=14 ?=2",
		},
		{OpenAIChat, `{"messages":[` + system + `,` + system + `],"tools":[{"type":"function","function":{"name":"f"}}]}`, "from-url 43 0 f=43"},
		{
			OpenAIResponses, `{"instructions":"abcd","input":[` + user + `],"tools":[{"name":"f"},{"function":{"name":"g"}},{"type":"h"}]}`,
			"from-url 6 17 f=12 g=25 h=12",
		},
		{
			OpenAIResponses, `{"input":[{"type":"additional_tools","role":"developer","tools":[{"name":"ns","tools":[{"name":"f"},{"name":"gg"}]},{"type":"h"}]},` + system + `]}`,
			"from-url 22 0 f=12 gg=13 h=12",
		},
		{
			Gemini, `{"system_instruction":{"a":1},"contents":[],"tools":[{"functionDeclarations":[{"name":"f"},{}]},{"z":{},"a":{}}]}`,
			"from-url 7 2 f=12 ?=2 z=15",
		},
	} {
		r := parseBody(t, c.kind, c.body)
		actual := fmt.Sprintf("%s %d %d", r.Model, r.SystemChars, r.MessagesChars)
		for _, tool := range r.Tools {
			actual += fmt.Sprintf(" %s=%d", tool.Name, tool.Chars)
		}
		assertEqual(t, c.expected, actual)
		assertEqual(t, int64(len(c.body)), r.TotalChars)
	}
}

// labeledText is a piece of a prompt and the part that it belongs to.
type labeledText struct {
	component  Component
	name, text string
}

func TestSplit(t *testing.T) {
	for name, c := range map[string]struct {
		bodyFormat            string
		texts                 []labeledText
		expectedDeferredTools []string
	}{
		"Claude Code system message": {`{"messages":[{"role":"system","content":%s}]}`, []labeledText{
			{HookContext, "SessionStart", "SessionStart:startup hook success: one\n- rule: two\nSessionStart hook additional context: three\n"},
			{Reminders, "environment", "# Environment\nLinux\n"},
			{ToolListings, "deferred_tools", "The following deferred tools exist:\nWebFetch\n"},
			{ToolListings, "my_wiki", "mcp__my_wiki__find\n\n"},
			{ToolListings, "agent_types", "Available agent types:\n- Plan: Plans.\n"},
			{ToolListings, "mcp_instructions", "# MCP Server Instructions\n"},
			{ToolListings, "my_wiki", "## my.wiki\nSearch first.\n## Confidential\n"},
			{Skills, "", "The following skills are available:\n"},
			{Skills, "plugin:tidy", "- plugin:tidy: Tidies \"code\".\nSecond line.\n- a private sentence: here\n"},
			{Reminders, "date", "Today's date is 2027-01-02."},
		}, []string{"WebFetch", "mcp__my_wiki__find"}},
		"Claude Code user message": {`{"messages":[{"role":"user","content":[{"type":"tool_result","content":"x"},{"text":%s}]}]}`, []labeledText{
			{Reminders, "", "<system-reminder>\nFollow these.\n"},
			{InstructionFiles, "CLAUDE.md", "Contents of /home/a (b)/CLAUDE.md (global):\n# Environment\n"},
			{InstructionFiles, "style.md", `Contents of C:\rules\style.md:` + "\nTabs.\n</system-reminder>\n"},
			{UserPrompts, "", "Hello"},
		}, nil},
		"Codex": {`{"messages":[{"role":"user","content":%s}]}`, []labeledText{
			{Skills, "", "<skills_instructions>\n"},
			{Skills, "tidy", "- tidy: Tidies.\n</skills_instructions>\n"},
			{InstructionFiles, "AGENTS.md", "# AGENTS.md instructions\n<INSTRUCTIONS>\nTabs.\n</INSTRUCTIONS>\n"},
			{Reminders, "environment", "<environment_context>\n</environment_context>\n"},
			{UserPrompts, "", "Hello"},
		}, nil},
		"Gemini CLI, OpenCode and pi": {`{"system":%s}`, []labeledText{
			{SystemPrompt, "", "Be brief.\n# Environment\n"},
			{InstructionFiles, "GEMINI.md", "--- Context from: ../GEMINI.md ---\nTabs.\n--- End of Context from: ../GEMINI.md ---\n"},
			{InstructionFiles, "AGENTS.md", "Instructions from: /a/AGENTS.md\nTabs.\n## /b/AGENTS.md\nSpaces.\n"},
			{Skills, "", "Skills provide specialized instructions.\n<available_skills>\n"},
			{Skills, "tidy", "  <skill>\n<name>\ntidy\n</name>\n</skill>\n</available_skills>\n"},
			{SystemPrompt, "", "Goodbye."},
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			var prompt string
			expected, actual := map[Part]int64{}, map[Part]int64{}
			for _, labeled := range c.texts {
				prompt += labeled.text
				expected[Part{Component: labeled.component, Name: labeled.name}] += int64(len(fmt.Sprintf("%q", labeled.text)) - len(`""`))
			}
			parts, deferredTools := parseBody(t, AnthropicMessages, fmt.Sprintf(c.bodyFormat, fmt.Sprintf("%q", prompt))).Split()
			for _, part := range parts {
				actual[Part{Component: part.Component, Name: part.Name}] = part.Chars
			}
			assertEqual(t, expected, actual)
			assertEqual(t, c.expectedDeferredTools, deferredTools)
		})
	}
}

func FuzzPartsNeverExceedTheTotal(f *testing.F) {
	f.Add([]byte(`{"system":"<available_skills>\n<skill><name>\ud83e\n","input":[{"type":"additional_tools","tools":[{"tools":[-1.50e2]}]}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		if !json.Valid(body) {
			return
		}
		assertEqual(t, measureJSON(jsonValue("["+string(body)+"]")), measureJSON(jsonValue("[ "+string(body)+"\n]")))
		for _, kind := range []Kind{AnthropicMessages, OpenAIChat, OpenAIResponses, Gemini} {
			if r, _ := Parse(kind, "", body); r != nil {
				parts, _ := r.Split()
				remainder := r.TotalChars
				for _, part := range parts {
					remainder -= part.Chars
				}
				if remainder < 0 {
					t.Errorf("%s: the parts exceed total_chars by %d", kind, -remainder)
				}
			}
		}
	})
}
