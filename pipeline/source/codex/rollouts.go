package codex

import (
	"context"
	"errors"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/schema"
)

// maxAncestorCount terminates a cyclic chain of forks or subagents.
const maxAncestorCount = 32

// rolloutIndex maps rollout ids to the files of one run.
type rolloutIndex map[string]source.File

// readRollout implements source.ReadFunc. It reads file again from its start if the parser needs the
// lines before checkpoint, or metadata from an ancestor's file. The rows of the last read win the merge,
// because a known model ranks above null, and an older thread has the smaller id.
func (index rolloutIndex) readRollout(ctx context.Context, file source.File, checkpoint []byte, out *source.Sink) ([]byte, error) {
	var p *parser
	var baseModel, rootThreadID string
	read := func(checkpoint []byte) ([]byte, error) {
		return jsonl.NewReader(func(source.File) jsonl.Parser {
			id, _ := parseFileName(file.Path)
			p = &parser{
				Thread: thread{ID: id, SessionID: id, Scope: schema.ScopeMain}, LineageID: id, Model: baseModel, rootThreadID: rootThreadID,
				Counts: countDeduplicator{history: map[uint64]schema.ID{}, isResumed: len(checkpoint) > 0},
			}
			return p
		})(ctx, file, checkpoint, out)
	}
	checkpoint, err := read(checkpoint)
	if err == nil && p.Counts.needsFullRead {
		checkpoint, err = read(nil)
	}
	if err != nil {
		return nil, err
	}
	if p.NeedsBaseModel {
		baseModel = index.findBaseModel(ctx, p.Thread.Base)
	}
	if p.Thread.NeedsRoot {
		rootThreadID = index.findRootThread(ctx, p.Thread.SessionID)
	}
	if baseModel != "" || rootThreadID != "" {
		checkpoint, err = read(nil)
	}
	out.NeedsReread = p.NeedsBaseModel || p.Thread.NeedsRoot
	return checkpoint, err
}

// findBaseModel returns the model in effect at base, or "" if a file is missing or incomplete.
func (index rolloutIndex) findBaseModel(ctx context.Context, base historyBase) string {
	for range maxAncestorCount {
		ancestor := index.scanAncestor(ctx, base)
		if ancestor.lastOrdinal+1 < base.EndOrdinal {
			break
		}
		if base = ancestor.thread.Base; ancestor.model != "" || base.RolloutID == "" {
			return ancestor.model
		}
	}
	return ""
}

// findRootThread returns the root of the subagent tree that contains thread id, or "" if a file is missing.
func (index rolloutIndex) findRootThread(ctx context.Context, id string) string {
	for range maxAncestorCount {
		t := index.scanAncestor(ctx, historyBase{RolloutID: id}).thread
		if id = t.SessionID; !t.NeedsRoot {
			return id
		}
	}
	return ""
}

func (index rolloutIndex) scanAncestor(ctx context.Context, base historyBase) *ancestorParser {
	ancestor := &ancestorParser{endOrdinal: base.EndOrdinal}
	if file, ok := index[base.RolloutID]; ok {
		jsonl.ScanRelatedFile(ctx, file, ancestor)
	}
	return ancestor
}

// ancestorParser extracts a rollout's thread, and its last model before endOrdinal.
type ancestorParser struct {
	endOrdinal, lastOrdinal int64
	thread                  thread
	model                   string
}

func (a *ancestorParser) Parse(line *jsonl.Line, _ *source.Sink) error {
	var r record
	if err := source.Decode(line.Bytes, &r); errors.Is(err, source.ErrMalformed) {
		return err
	}
	a.lastOrdinal = max(a.lastOrdinal, r.Ordinal.Int())
	switch {
	case r.Type == "session_meta" && a.thread.ID == "":
		meta, _ := decodeSessionMeta(line.Bytes)
		a.thread = newThread(meta)
	case r.Ordinal.Int() >= a.endOrdinal:
	case r.Type == "turn_context":
		source.CopyIfChanged(&a.model, r.Payload.Model)
	case r.Type == "world_state" && a.model == "":
		source.CopyIfChanged(&a.model, decodeStringField(r.Payload.WorldState, "model"))
	}
	return nil
}
