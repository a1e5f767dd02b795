package test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// transcript writes a Claude Code session line by line. Each line is a minute
// after the one before, unless advanceClock sets another interval.
type transcript struct {
	id, model, agent string
	now              time.Time
	gap              time.Duration
	lines            []string
}

func newTranscript(id string) *transcript {
	return &transcript{id: id, model: "claude-sonnet-4-5", now: time.Date(2026, 12, 22, 9, 0, 0, 0, time.UTC), gap: time.Minute}
}

func (s *transcript) advanceClock(gap time.Duration) *transcript {
	s.gap = gap
	return s
}

// setAgent attributes the following lines to a subagent, or with "" to the main thread.
func (s *transcript) setAgent(agent string) *transcript {
	s.agent = agent
	return s
}

func (s *transcript) repeat(n int, add func(*transcript) *transcript) *transcript {
	for range n {
		add(s)
	}
	return s
}

func (s *transcript) nextID() string { return fmt.Sprintf("%s-%d", s.id, len(s.lines)+1) }

func (s *transcript) addLine(kind, rest string) *transcript {
	s.now, s.gap = s.now.Add(s.gap), time.Minute
	s.lines = append(s.lines, fmt.Sprintf(
		`{"type":%q,"uuid":%q,"sessionId":%q,"cwd":"/work/shop","isSidechain":%t,"agentId":%q,"timestamp":%q,%s}`+"\n",
		kind, s.nextID(), s.id, s.agent != "", s.agent, s.now.Format(time.RFC3339Nano), rest))
	return s
}

func (s *transcript) addPrompt(text string) *transcript {
	quoted, _ := json.Marshal(text) // a string always encodes
	return s.addLine("user", fmt.Sprintf(`"message":{"content":%s}`, quoted))
}

func (s *transcript) addCompaction() *transcript {
	return s.addLine("system", `"subtype":"compact_boundary"`)
}

// addResponse adds a call with these tokens, 100 of output, and these content blocks.
func (s *transcript) addResponse(input, cacheRead, cacheWrite int, blocks ...string) *transcript {
	return s.addLine("assistant", fmt.Sprintf(`"message":{"id":%q,"model":%q,"stop_reason":"end_turn","content":[%s],`+
		`"usage":{"input_tokens":%d,"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d,`+
		`"cache_creation":{"ephemeral_5m_input_tokens":%[6]d},"output_tokens":100}}`,
		s.nextID(), s.model, strings.Join(blocks, ","), input, cacheRead, cacheWrite))
}

func (s *transcript) addTurn() *transcript { return s.addResponse(1000, 0, 0) }

// addToolCall adds a tool call without usage. The target is a path or a command.
func (s *transcript) addToolCall(tool, target string) *transcript {
	field := "file_path"
	if tool == "Bash" {
		field = "command"
	}
	return s.addLine("assistant", fmt.Sprintf(`"message":{"content":[{"type":"tool_use","id":"toolu_%s","name":%q,"input":{%q:%q}}]}`,
		s.nextID(), tool, field, target))
}

// addResult adds the result of the tool call on the line before.
func (s *transcript) addResult(bytes int, failed bool) *transcript {
	return s.addLine("user", fmt.Sprintf(`"message":{"content":[{"type":"tool_result","tool_use_id":"toolu_%s-%d","content":%q,"is_error":%t}]}`,
		s.id, len(s.lines), strings.Repeat("x", bytes), failed))
}

// runTool adds a tool call and its result, which each take a second.
func (s *transcript) runTool(tool, target string, bytes int) *transcript {
	return s.advanceClock(time.Second).addToolCall(tool, target).advanceClock(time.Second).addResult(bytes, false)
}

// ingestTranscripts returns a new lake into which the transcripts have been ingested.
func ingestTranscripts(t *testing.T, transcripts ...*transcript) testLake {
	home, l := t.TempDir(), newLake(t)
	directory := filepath.Join(home, ".claude", "projects", "-work-shop")
	requireNoError(t, os.MkdirAll(directory, 0o700))
	for _, s := range transcripts {
		requireNoError(t, os.WriteFile(filepath.Join(directory, s.id+".jsonl"), []byte(strings.Join(s.lines, "")), 0o600))
	}
	l.ingest(home)
	return l
}
