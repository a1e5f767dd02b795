package sample

import (
	"bytes"
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// logCounter sums a home's logs independently of the simulation.
type logCounter struct {
	t       *testing.T
	sources map[string]*Totals
	seen    map[string]bool
	rtk     RTKTotals

	// For Claude Code's unlogged tokens, by session.
	logged   map[string]Tokens
	reported map[string]Tokens
	parents  map[string]string
}

func verifyTotals(t *testing.T, dir string, expected ExpectedTotals) {
	t.Helper()
	r := &logCounter{t: t, sources: map[string]*Totals{}, seen: map[string]bool{}, logged: map[string]Tokens{}, reported: map[string]Tokens{}, parents: map[string]string{}}
	walkLogs(t, dir, func(name string, data []byte, _ time.Time) {
		if strings.HasSuffix(name, ".db") {
			r.countDatabase(filepath.Join(dir, name))
			return
		}
		for prefix, read := range map[string]func(string, []byte){
			".claude/projects/": r.countClaudeLine, ".codex/": r.countCodexLine, ".gemini/": r.countGeminiLine, ".pi/": r.countPiLine,
			".sid-code/": r.countSidCodeLine, openCodeRoot: r.countOpenCodeRecord,
		} {
			if strings.HasPrefix(name, prefix) && strings.Contains(filepath.Ext(name), "json") {
				for line := range bytes.Lines(data) {
					read(name, line)
				}
			}
		}
	})
	for session, total := range r.reported {
		inherited := r.reported[r.parents[session]]
		r.sources["claude"].Unlogged.add(subtractTokens(subtractTokens(total, inherited), r.logged[session]))
	}
	if diff := cmp.Diff(expected.Sources, r.sources, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("expected totals (-) differ from the files (+):\n%s", diff)
	}
	if expected.RTK != r.rtk {
		t.Errorf("expected rtk totals %+v, actual %+v", expected.RTK, r.rtk)
	}
}

func subtractTokens(a, b Tokens) Tokens {
	return Tokens{a.Input - b.Input, a.CacheRead - b.CacheRead, a.CacheWrite5m - b.CacheWrite5m, a.CacheWrite1h - b.CacheWrite1h, 0, a.Output - b.Output, a.Reasoning - b.Reasoning}
}

// markSeen reports whether key is new.
func (r *logCounter) markSeen(key string) bool {
	seen := r.seen[key]
	r.seen[key] = true
	return !seen
}

func (r *logCounter) getTotals(name string) *Totals {
	if r.sources[name] == nil {
		r.sources[name] = &Totals{}
	}
	return r.sources[name]
}

func (r *logCounter) addCall(source, id string, usage Tokens) {
	if r.markSeen("call " + id) {
		r.getTotals(source).Calls++
		r.getTotals(source).add(usage)
	}
}

func (r *logCounter) addShellCall(source, id string, isShell bool) {
	if isShell && r.markSeen("shell "+id) {
		r.getTotals(source).ShellCalls++
	}
}

func (r *logCounter) countClaudeLine(name string, line []byte) {
	type record struct {
		Type, SessionID, RequestSessionID string
		ModelUsage                        map[string]struct {
			InputTokens, OutputTokens, ThinkingTokens, CacheReadInputTokens          int64
			CacheCreationEphemeral5mInputTokens, CacheCreationEphemeral1hInputTokens int64
		}
	}
	l := decodeJSON[record](r.t, name, line)
	if l.Type == "cost-state" {
		var total Tokens
		for _, m := range l.ModelUsage {
			total.add(Tokens{m.InputTokens, m.CacheReadInputTokens, m.CacheCreationEphemeral5mInputTokens, m.CacheCreationEphemeral1hInputTokens, 0, m.OutputTokens, m.ThinkingTokens})
		}
		r.reported[l.SessionID] = total
	}
	if l.Type != "assistant" {
		return
	}
	m := decodeJSON[struct {
		Message struct {
			ID      string
			Content []struct{ ID, Name string }
			Usage   struct {
				Tokens
				CacheRead int64 `json:"cache_read_input_tokens"`
				Details   struct {
					Thinking int64 `json:"thinking_tokens"`
				} `json:"output_tokens_details"`
				Written map[string]int64 `json:"cache_creation"`
			}
		}
	}](r.t, name, line).Message
	if l.RequestSessionID != "" {
		r.parents[l.SessionID] = l.RequestSessionID
		if r.markSeen("copy " + m.ID) {
			r.getTotals("claude").CopiedCalls++
		}
		return
	}
	u := m.Usage
	usage := Tokens{u.Input, u.CacheRead, u.Written["ephemeral_5m_input_tokens"], u.Written["ephemeral_1h_input_tokens"], 0, u.Output, u.Details.Thinking}
	if r.markSeen("own " + m.ID) {
		logged := r.logged[l.SessionID]
		logged.add(usage)
		r.logged[l.SessionID] = logged
	}
	r.addCall("claude", m.ID, usage)
	for _, block := range m.Content {
		r.addShellCall("claude", block.ID, block.Name == "Bash")
	}
}

func (r *logCounter) countCodexLine(name string, line []byte) {
	p := decodeJSON[struct {
		Payload struct {
			Info struct {
				Total map[string]int64 `json:"total_token_usage"`
				Last  map[string]int64 `json:"last_token_usage"`
			}
			Item struct{ Type, ID string }
		}
	}](r.t, name, line).Payload
	if u := p.Info.Last; u != nil {
		r.addCall("codex", fmt.Sprint(name, p.Info.Total), Tokens{Input: u["input_tokens"] - u["cached_input_tokens"], CacheRead: u["cached_input_tokens"], Output: u["output_tokens"], Reasoning: u["reasoning_output_tokens"]})
	}
	r.addShellCall("codex", p.Item.ID, p.Item.Type == "CommandExecution")
}

func (r *logCounter) countGeminiLine(name string, line []byte) {
	l := decodeJSON[struct {
		ID        string
		Tokens    map[string]int64
		ToolCalls []struct{ ID, Name string }
	}](r.t, name, line)
	if u := l.Tokens; u != nil {
		r.addCall("gemini", l.ID, Tokens{Input: u["input"] - u["cached"], CacheRead: u["cached"], Output: u["output"] + u["thoughts"], Reasoning: u["thoughts"]})
	}
	for _, c := range l.ToolCalls {
		r.addShellCall("gemini", c.ID, c.Name == "run_shell_command")
	}
}

func (r *logCounter) countPiLine(name string, line []byte) {
	m := decodeJSON[struct {
		Message struct {
			ResponseID string
			Content    []struct{ ID, Name string }
			Usage      *struct{ Input, Output, CacheRead, CacheWrite int64 }
		}
	}](r.t, name, line).Message
	if u := m.Usage; u != nil {
		r.addCall("pi", m.ResponseID, Tokens{Input: u.Input, CacheRead: u.CacheRead, CacheWriteUnknown: u.CacheWrite, Output: u.Output})
	}
	for _, block := range m.Content {
		r.addShellCall("pi", block.ID, block.Name == "bash")
	}
}

func (r *logCounter) countSidCodeLine(name string, line []byte) {
	l := decodeJSON[struct {
		Event string
		Data  struct {
			Tokens
			FetchID  string `json:"fetch_id"`
			Provider string
			Written  int64 `json:"cache_creation_tokens"`
		}
	}](r.t, name, line)
	if d := l.Data; l.Event == "BilledRequest" {
		if d.CacheWriteUnknown = d.Written; d.Provider != "anthropic" {
			d.Input -= d.CacheRead + d.Written
		}
		r.addCall("sid-code", name+d.FetchID, d.Tokens)
	}
}

func (r *logCounter) countOpenCodeRecord(name string, data []byte) {
	l := decodeJSON[struct {
		Role, Tool string
		Tokens     struct {
			Input, Output, Reasoning int64
			Cache                    struct{ Read, Write int64 }
		}
	}](r.t, name, data)
	if u := l.Tokens; l.Role == "assistant" {
		r.addCall("opencode", name, Tokens{u.Input, u.Cache.Read, 0, 0, u.Cache.Write, u.Output + u.Reasoning, u.Reasoning})
	}
	r.addShellCall("opencode", name, l.Tool == "bash")
}

func (r *logCounter) countDatabase(path string) {
	db, err := sql.Open("sqlite", "file:"+path+"?immutable=1")
	requireNoError(r.t, err)
	defer db.Close()
	if filepath.Base(path) == "history.db" {
		requireNoError(r.t, db.QueryRow(`select count(*), sum(input_tokens), sum(output_tokens), (select count(*) from hook_decisions) from commands`).
			Scan(&r.rtk.Commands, &r.rtk.InputTokens, &r.rtk.OutputTokens, &r.rtk.HookDecisions))
		return
	}
	rows, err := db.Query(`select id, data from message union all select id, data from part`)
	requireNoError(r.t, err)
	defer rows.Close()
	for rows.Next() {
		var id, data string
		requireNoError(r.t, rows.Scan(&id, &data))
		r.countOpenCodeRecord(id, []byte(data))
	}
	requireNoError(r.t, rows.Err())
}
