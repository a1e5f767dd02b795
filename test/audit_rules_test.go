package test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

type scenario = func(*transcript) *transcript

// callTools calls tools by letter, each on a target of its own: Read, Edit, Grep, Bash, a Failing Bash, or Other.
func callTools(letters string) scenario {
	return func(s *transcript) *transcript {
		names := map[rune]string{'R': "Read", 'E': "Edit", 'G': "Grep", 'B': "Bash", 'F': "Bash", 'O': "Task"}
		for i, letter := range letters {
			s.addToolCall(names[letter], fmt.Sprint("/f", i)).addResult(1, letter == 'F')
		}
		return s
	}
}

func repeatToolCall(n int, tool, target string) scenario {
	return func(s *transcript) *transcript {
		return s.repeat(n, func(s *transcript) *transcript { return s.addToolCall(tool, target) })
	}
}

func addTurns(n int) scenario {
	return func(s *transcript) *transcript { return s.repeat(n, (*transcript).addTurn) }
}

// addPrompts adds prompts, each after this gap.
func addPrompts(gap time.Duration, texts ...string) scenario {
	return func(s *transcript) *transcript {
		for _, text := range texts {
			s.advanceClock(gap).addPrompt(text)
		}
		return s
	}
}

func addInterruptions(n int) scenario {
	return func(s *transcript) *transcript {
		return s.repeat(n, addPrompts(time.Minute, "[Request interrupted by user]"))
	}
}

// addLatencies adds a prompt and, after each of these seconds, a response.
func addLatencies(seconds ...float64) scenario {
	return func(s *transcript) *transcript {
		for _, wait := range seconds {
			s.addPrompt("go").advanceClock(time.Duration(wait*1000+0.5) * time.Millisecond).addTurn()
		}
		return s
	}
}

// addThinking adds blocks of 4 letters, and redacted ones with a signature of 9.
func addThinking(open, redacted int) scenario {
	return func(s *transcript) *transcript {
		blocks := strings.Repeat(`{"type":"thinking","thinking":"hmmm"},`, open) +
			strings.Repeat(`{"type":"thinking","thinking":"","signature":"123456789"},`, redacted)
		return s.addResponse(1000, 0, 0, strings.TrimSuffix(blocks, ","))
	}
}

func chainScenarios(scenarios ...scenario) scenario {
	return func(s *transcript) *transcript {
		for _, build := range scenarios {
			build(s)
		}
		return s
	}
}

func runInSubagent(build scenario) scenario {
	return func(s *transcript) *transcript { return build(s.setAgent("a1")).setAgent("") }
}

// Each case gives the values that it is about: a fact, a column of the verdict, or
// a signal with its count. "-" is null, or no such signal. "@" asks for a line.
func TestAuditRules(t *testing.T) {
	t.Parallel()
	text := func(n int) string { return strings.Repeat("a", n) }
	const quick, slow = 9999 * time.Millisecond, time.Minute
	cases := []struct {
		name     string
		build    scenario
		expected string
	}{
		{"no tools", addTurns(1), "session_type=discussion read_edit_ratio=- read_edit_band=- health_score=80 health_label=excellent findings=-"},
		{"edits at 30%", callTools("EEEOOOOOOO"), "session_type=mixed"},
		{"edits over 30%", callTools("EEEEGGGGOOOOO"), "session_type=coding"},
		{"searches at 30%", callTools("GGGOOOOOOO"), "session_type=mixed"},
		{"searches over 30%", callTools("GGGGFFFFOOOOO"), "session_type=research"},
		{"shell at 30%", callTools("FBBOOOOOOO"), "session_type=mixed"},
		{"shell over 30%", callTools("FBBBRRRRRRROO"), "session_type=debugging shell_calls=4 shell_errors=1"},
		{"shell without an error", callTools("BBBBOOOOOOOOO"), "session_type=mixed"},
		{"reads at 50%", callTools("RROO"), "session_type=mixed"},
		{"reads over 50%", callTools("RRROO"), "session_type=research read_edit_ratio=3"},

		{"ratio 6", callTools("RRRRRRE"), "read_edit_ratio=6 read_edit_band=healthy findings=-"},
		{"ratio 5.5", callTools("RRRRRRRRRRREE"), "read_edit_ratio=5.5 read_edit_band=degraded findings=low-read-edit-ratio"},
		{"ratio 2", callTools("RRE"), "read_edit_band=degraded"},
		{"ratio 1.5", callTools("RRREE"), "read_edit_band=critical health_score=80"},

		{"5 reads", repeatToolCall(5, "Read", "/a"), "repeated-read=-"},
		{"6 reads", repeatToolCall(6, "Read", "/a"), "repeated-read=1 repeated-read@=1 anti_patterns=1 health_score=75 health_label=good"},
		{"6 reads in 59 turns", chainScenarios(addTurns(59), repeatToolCall(6, "Read", "/a")), "repeated-read=1"},
		{"6 reads in 60 turns", chainScenarios(addTurns(60), repeatToolCall(6, "Read", "/a")), "repeated-read=-"},
		{"reads without a path", repeatToolCall(6, "Read", ""), "repeated-read=-"},
		{"edits that alternate", chainScenarios(repeatToolCall(1, "Edit", "/a"), repeatToolCall(1, "Edit", "/b"), repeatToolCall(1, "Edit", "/a")), "repeated-edit=-"},
		{"edits apart", chainScenarios(repeatToolCall(1, "Edit", "/a"), callTools("R"), repeatToolCall(1, "Edit", ""), repeatToolCall(1, "Write", "/a")), "repeated-edit=1 repeated-edit@=5"},
		{"3 anti-patterns", repeatToolCall(4, "Edit", "/a"), "anti_patterns=3 anti_pattern_impact=-5 findings=low-read-edit-ratio,anti-patterns"},
		{"4 anti-patterns", repeatToolCall(5, "Edit", "/a"), "anti_patterns=4 anti_pattern_impact=-10"},

		{"3 identical calls", repeatToolCall(3, "Bash", "go test"), "stuck-loop=-"},
		{"4 identical calls", repeatToolCall(4, "Bash", "go test"), "stuck-loop=1 severity=low health_score=80"},
		{"9 identical calls", repeatToolCall(9, "Bash", "go test"), "severity=low"},
		{"10 identical calls", repeatToolCall(10, "Bash", "go test"), "severity=medium"},
		{"29 identical calls", repeatToolCall(29, "Bash", "go test"), "severity=medium"},
		{"30 identical calls", repeatToolCall(30, "Bash", "go test"), "stuck-loop=1 severity=high"},
		{"different edits of one file", func(s *transcript) *transcript {
			for i := range 6 {
				s.addLine("assistant", fmt.Sprintf(`"message":{"content":[{"type":"tool_use","id":"toolu_%s","name":"Edit",`+
					`"input":{"file_path":"/a","new_string":"%d"}}]}`, s.nextID(), i))
			}
			return s
		}, "stuck-loop=- repeated-edit=5"},
		{"different commands", callTools("BBBB"), "stuck-loop=-"},
		{"4 failures", func(s *transcript) *transcript {
			for i := range 4 {
				s.addToolCall("Bash", fmt.Sprint("go test ./p", i)).addResult(1, true)
			}
			return s
		}, "stuck-loop=1"},
		{"polling", repeatToolCall(4, "Bash", "sleep 60; gh run view"), "stuck-loop=-"},
		{"reads through the shell", chainScenarios(repeatToolCall(1, "Bash", "cd x && cat a.go"), repeatToolCall(1, "Bash", "cat > b.go"), callTools("RE")),
			"reads=2 shell_reads=1 read_edit_ratio=2 read_tool_calls=1 read_edit_band=critical"},
		{"a broken run", chainScenarios(repeatToolCall(3, "Bash", "go test"), callTools("G"), repeatToolCall(3, "Bash", "go test")), "stuck-loop=-"},
		{"a call after 999 ms", func(s *transcript) *transcript {
			return repeatToolCall(3, "Bash", "go test")(s).advanceClock(999*time.Millisecond).addToolCall("Bash", "go test")
		}, "stuck-loop=-"},
		{"a call after 1 s", func(s *transcript) *transcript {
			return repeatToolCall(3, "Bash", "go test")(s).advanceClock(time.Second).addToolCall("Bash", "go test")
		}, "stuck-loop=1"},

		{"one quick prompt", addPrompts(quick, "a", "b"), "rapid-correction=-"},
		{"two quick prompts", addPrompts(quick, text(200), text(99), "b"), "rapid-correction=1 rapid-correction@=3"},
		{"three quick prompts", addPrompts(quick, "a", "b", "c", "d"), "rapid-correction=2"},
		{"prompts 10 s apart", addPrompts(10*time.Second, "a", "b", "c"), "rapid-correction=-"},
		{"a prompt of 100 resets", addPrompts(quick, "a", "b", text(100), "c"), "rapid-correction=-"},
		{"a keyword in 149", addPrompts(slow, "Still broken"+text(137)), "keyword=1"},
		{"a keyword in 150", addPrompts(slow, "Still broken"+text(138)), "keyword=-"},
		{"a repeat of 20", addPrompts(slow, text(20), text(20)), "repeated-instruction=-"},
		{"a repeat of 21", addPrompts(slow, text(21), text(21)), "repeated-instruction=1 repeated-instruction@=2"},
		{"one prompt, three signals", addPrompts(quick, "a", "that is wrong, I told you", "that is wrong, I told you"), "frustration_signals=4"},
		{"2 signals", addInterruptions(2), "interruptions=2 interruption=2 goals=0 frustration_impact=0"},
		{"3 signals", addInterruptions(3), "frustration_impact=-8 health_score=72 findings=-"},
		{"4 signals", addInterruptions(4), "findings=frustration"},
		{"5 signals", addInterruptions(5), "frustration_impact=-8"},
		{"6 signals", addInterruptions(6), "frustration_impact=-15"},

		{"no thinking", addTurns(1), "thinking_blocks=0 mean_thinking_length=-"},
		{"5 redacted", addThinking(0, 5), "redaction_impact=0 findings=redacted-thinking"},
		{"half redacted", addThinking(3, 3), "redaction_impact=0 mean_thinking_length=7"},
		{"most redacted", addThinking(2, 4), "thinking_blocks=6 redacted_thinking_blocks=4 redaction_impact=-10"},
		{"score 60", chainScenarios(addInterruptions(6), repeatToolCall(2, "Edit", "/a")), "health_score=60 health_label=good"},
		{"score 57", chainScenarios(addInterruptions(3), repeatToolCall(2, "Edit", "/a"), addThinking(0, 6)), "health_score=57 health_label=fair"},
		{"the worst", chainScenarios(addInterruptions(6), repeatToolCall(5, "Edit", "/a"), addThinking(0, 6)), "health_score=45 health_label=fair"},

		{"20 waits", addLatencies(20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1),
			"latency_p50_ms=10000 latency_p95_ms=19000 latency_max_ms=20000 latency_p50_ms@=22 latency_p95_ms@=4 latency_max_ms@=2"},
		{"3 waits", addLatencies(1, 2, 3), "latency_p50_ms=2000 latency_p95_ms=3000"},
		{"11 waits", addLatencies(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11), "latency_p50_ms=6000 latency_p95_ms=11000"},
		{"waits out of range", addLatencies(0, 3600), "latency_p50_ms=- latency_max_ms=-"},
		{"the longest wait", addLatencies(3599.999), "latency_max_ms=3599999"},
		{"a wait of 30 s", addLatencies(30), "findings=-"},
		{"a wait over 30 s", addLatencies(30.001), "findings=slow-responses"},

		// The tags are 35 long: 36 of 38 make 9 of 10 tokens, and 21 more letters make 6.
		{"framework text", addPrompts(slow, "<system-reminder>x</system-reminder>hi", text(21)), "framework_pct=56.25 framework_pct@=1 goals=1"},
		{"no user text", addTurns(1), "framework_pct=- turns_per_goal=-"},
		{"turns per goal", chainScenarios(addPrompts(slow, "a"), addTurns(4), callTools("R"), addPrompts(slow, "b"), addTurns(1)), "turns=5 goals=2 turns_per_goal=2.5"},
		{"no result", chainScenarios(callTools("R"), repeatToolCall(1, "Bash", "ls")), "calls_without_result=1 calls_without_result@=3"},
		{"a subagent's work", chainScenarios(addTurns(1), runInSubagent(chainScenarios(addTurns(2), repeatToolCall(6, "Read", "/a"), addInterruptions(1)))),
			"turns=1 tool_calls=0 interruptions=0 repeated-read=-"},
	}
	var transcripts []*transcript
	for i, c := range cases {
		transcripts = append(transcripts, c.build(newTranscript(fmt.Sprint("s", i))))
	}
	actual := map[string]string{}
	for _, row := range queryRows[struct{ Key, Value string }](ingestTranscripts(t, transcripts...), `
		select session_id || ' ' || name as key, regexp_replace(value, '[.]0$', '') as value
		from (
			select session_id, fact as name, value::text as value from audit_facts
			union all select session_id, fact || '@', line::text from audit_facts
			union all select session_id, signal, count(*)::text from audit_signals group by all
			union all select session_id, signal || '@', min(line)::text from audit_signals group by all
			union all select session_id, 'severity', severity from audit_signals
			union all from (
				unpivot (select columns(* exclude findings)::text, array_to_string(findings, ',') as findings from audit_verdicts)
				on columns(* exclude session_id)
			)
		)
		where value is not null`) {
		actual[row.Key] = row.Value
	}
	for i, c := range cases {
		for pair := range strings.FieldsSeq(c.expected) {
			name, expected, _ := strings.Cut(pair, "=")
			if value := actual[fmt.Sprint("s", i, " ", name)]; value != expected && (value != "" || expected != "-") {
				t.Errorf("%s: %s is %q, expected %s", c.name, name, value, expected)
			}
		}
	}
}
