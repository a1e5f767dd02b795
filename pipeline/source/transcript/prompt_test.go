package transcript_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/pipeline/source/sourcetest"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

func TestDescribeText(t *testing.T) {
	for _, c := range []struct {
		text, kind      string
		length, markers int64
		keyword         string
	}{
		{"fix it", schema.KindPrompt, 6, 0, ""},
		{"é中😀", schema.KindPrompt, 4, 0, ""},
		{"[Request interrupted by user]", schema.KindInterruption, 29, 0, ""},
		{"<b>x</b> <system-reminders>", schema.KindPrompt, 27, 0, ""},
		{"</command-name>", schema.KindPrompt, 15, 0, ""},
		{"a<command-name>/x</command-name>b", schema.KindFramework, 33, 31, ""},
		{"<COMMAND-NAME a=1></Command-Name>", schema.KindFramework, 33, 33, ""},
		{"<command-name></command-name> <command-name></command-name>", schema.KindFramework, 59, 59, ""},
		{"<local-command-stdout>😀</local-command-stdout>", schema.KindFramework, 47, 47, ""},
		{"<task-notification><command-name></task-notification>x", schema.KindFramework, 54, 53, ""},
		{"<system-reminder><command-name></command-name></system-reminder>", schema.KindFramework, 64, 64, ""},
		{"one\n<system-reminder> two\nthree", schema.KindFramework, 31, 21, ""},
		{"<user-prompt-submit-hook>start over", schema.KindFramework, 35, 35, ""},
		{"No, THAT IS WRONG", schema.KindPrompt, 17, 0, "rejection"},
		{"you misunderstood", schema.KindPrompt, 17, 0, "misunderstanding"},
		{"请改回去", schema.KindPrompt, 4, 0, "undo"},
		{"start over, undo this", schema.KindPrompt, 21, 0, "undo"},
		{"start over" + strings.Repeat("中", 139), schema.KindPrompt, 149, 0, "redo"},
		{"start over" + strings.Repeat("😀", 70), schema.KindPrompt, 150, 0, ""},
	} {
		expected := schema.Message{Kind: c.kind, TextLength: schema.Some(c.length), MarkerLength: schema.Some(c.markers), KeywordClass: c.keyword}
		if actual := transcript.DescribeText(c.text); *actual != expected {
			t.Errorf("%q: actual %s, length %d, markers %d, keyword %q; expected %v",
				c.text, actual.Kind, actual.TextLength.Value, actual.MarkerLength.Value, actual.KeywordClass, c)
		}
	}
}

func TestFrameworkTextHasNoKeywordClass(t *testing.T) {
	if actual := transcript.DescribeFrameworkText("still broken"); actual.Kind != schema.KindFramework || actual.KeywordClass != "" {
		t.Errorf("actual %s with the keyword %q", actual.Kind, actual.KeywordClass)
	}
}

func TestPromptTrackerPersistsNoText(t *testing.T) {
	var tracker transcript.PromptTracker
	rows := sourcetest.NewRows()
	out := source.NewSink(rows, 0)
	for i, text := range []string{"secret", "secret", "secreT", "secret"} {
		tracker.AddPrompt(transcript.Prompt{
			ID: schema.NewID(schema.FormatInt(int64(i))), Attribution: schema.Attribution{Scope: schema.ScopeMain},
			Text: text, Line: &jsonl.Line{Offset: 7, Bytes: []byte(text)},
		}, out)
	}
	var repeats []bool
	for _, message := range sourcetest.ListRecords[schema.Message](rows) {
		repeats = append(repeats, message.RepeatsPrevious.Value)
	}
	sourcetest.AssertEqual(t, []bool{false, true, false, false}, repeats)
	if state, err := json.Marshal(tracker); err != nil || string(state) != `{"Offset":7,"Size":6}` {
		t.Errorf("state %s, error %v", state, err)
	}
}

func TestAddThinkingBlock(t *testing.T) {
	thinking := schema.NewEmptyThinking()
	transcript.AddThinkingBlock(&thinking, source.Raw(`"a\n😀"`), 0)
	transcript.AddThinkingBlock(&thinking, source.Raw(`"signed"`), 20)
	transcript.AddThinkingBlock(&thinking, source.Raw(`""`), 300)
	if thinking.ThinkingBlocks.Value != 3 || thinking.RedactedBlocks.Value != 1 || thinking.ThinkingLength.Value != 324 {
		t.Errorf("actual %+v", thinking)
	}
}

func FuzzDescribe(f *testing.F) {
	f.Add("<system-reminder>\xff</system-reminder><command-name></command-name>")
	f.Add("a\n<local-command-x y>😀")
	f.Fuzz(func(t *testing.T, text string) {
		actual := transcript.DescribeText(text)
		if expected := len(utf16.Encode([]rune(text))); actual.TextLength.Value != int64(expected) {
			t.Errorf("the length is %d, expected %d", actual.TextLength.Value, expected)
		}
		if actual.MarkerLength.Value > actual.TextLength.Value {
			t.Errorf("markers of %d in a text of %d", actual.MarkerLength.Value, actual.TextLength.Value)
		}
	})
}
