package codex

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// thread holds the metadata from the first session_meta record of a rollout.
type thread struct {
	ID, Scope    string
	SessionID    string      // the root thread of a subagent tree
	NeedsRoot    bool        `json:",omitempty"` // SessionID is the parent, which is itself a subagent
	ForkedFromID string      `json:",omitempty"`
	Base         historyBase `json:",omitzero"`
	IsPaginated  bool        `json:",omitempty"`

	AgentType, Project, GitBranch, ClientVersion, Entrypoint string `json:",omitempty"`
}

// historyBase is the position in another rollout from which a paginated fork continues.
type historyBase struct {
	RolloutID  string `json:"thread_id"`
	EndOrdinal int64  `json:"end_ordinal_exclusive"`
}

type sessionMeta struct {
	ID               string      `json:"id"`
	SessionID        string      `json:"session_id"`
	ParentID         string      `json:"parent_thread_id"`
	ForkedFromID     string      `json:"forked_from_id"`
	Base             historyBase `json:"history_base"`
	HistoryMode      string      `json:"history_mode"`
	Source           source.Raw  `json:"source"` // a string, unless the client started the thread
	Originator       string      `json:"originator"`
	Cwd              string      `json:"cwd"`
	ClientVersion    string      `json:"cli_version"`
	Provider         string      `json:"model_provider"`
	BaseInstructions contentPart `json:"base_instructions"`
	Git              struct {
		Branch    string `json:"branch"`
		RemoteURL string `json:"repository_url"`
	} `json:"git"`
}

// decodeSessionMeta returns a sessionMeta whose strings do not alias line.
func decodeSessionMeta(line []byte) (*sessionMeta, error) {
	var r struct {
		Payload sessionMeta `json:"payload"`
	}
	err := source.Decode(bytes.Clone(line), &r)
	return &r.Payload, err
}

func newThread(meta *sessionMeta) thread {
	t := thread{
		ID: meta.ID, SessionID: meta.ID, ForkedFromID: meta.ForkedFromID, Base: meta.Base, Scope: schema.ScopeMain,
		Project: meta.Cwd, GitBranch: meta.Git.Branch, ClientVersion: meta.ClientVersion, IsPaginated: meta.HistoryMode == "paginated",
		Entrypoint: meta.Originator,
	}
	var creator struct {
		Subagent source.Raw `json:"subagent"`
		Internal source.Raw `json:"internal"`
	}
	var subagent struct {
		Other string `json:"other"`
		Spawn struct {
			ParentID string       `json:"parent_thread_id"`
			Depth    source.Count `json:"depth"`
			Role     string       `json:"agent_role"`
		} `json:"thread_spawn"`
	}
	_ = source.Decode(meta.Source, &creator) // a string has no fields
	switch {
	case creator.Internal.IsString():
		t.Scope, t.AgentType = schema.ScopeAuxiliary, creator.Internal.Text()
	case creator.Subagent.IsString() || creator.Subagent.IsObject():
		_ = source.Decode(creator.Subagent, &subagent) // likewise
		t.Scope, t.AgentType = schema.ScopeSubagent, cmp.Or(creator.Subagent.Text(), subagent.Other, subagent.Spawn.Role, "default")
		if t.AgentType == "guardian" || t.AgentType == "compact" || t.AgentType == "memory_consolidation" {
			t.Scope = schema.ScopeAuxiliary
		}
	default:
		return t
	}
	if meta.SessionID != "" && meta.SessionID != meta.ID { // migration sets session_id to the thread's own id
		t.SessionID = meta.SessionID
	} else if parentID := cmp.Or(meta.ParentID, subagent.Spawn.ParentID); parentID != "" {
		t.SessionID, t.NeedsRoot = parentID, subagent.Spawn.Depth > 1
	}
	return t
}

// hasUsageRecords reports whether the client that created the rollout writes token_usage_record lines.
func (t *thread) hasUsageRecords() bool {
	var major, minor int
	_, _ = fmt.Sscanf(t.ClientVersion, "%d.%d", &major, &minor) // an invalid version is treated as 0.0
	return major > 0 || minor >= 153
}

// parseUUIDTimestamp returns the epoch milliseconds of a version 7 UUID, or 0 for any other id.
func parseUUIDTimestamp(id string) uint64 {
	if len(id) != 36 || id[14] != '7' {
		return 0
	}
	ms, _ := strconv.ParseUint(id[:8]+id[9:13], 16, 64)
	return ms
}
