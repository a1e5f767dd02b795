package claude

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/schema"
)

const (
	// syntheticModel marks an error or placeholder message, which no provider billed.
	syntheticModel = "<synthetic>"
	// compactionAgentPrefix starts the id of the subagent in which some clients run a compaction.
	compactionAgentPrefix = "acompact"
)

func (p *parser) parseAssistantLine(r *record, at schema.Time, line *jsonl.Line, out *source.Sink) error {
	if r.Message.Model == syntheticModel {
		p.parseLimitHit(r, at, line, out)
		return nil
	}
	err := p.usage.decodeIfChanged(r.Message.Usage)
	if errors.Is(err, source.ErrMalformed) {
		return err
	}
	attribution := p.attributeRecord(r, at)
	callAttribution := attribution
	if p.isCompactionTranscript() && line.Offset >= p.getCompactionOffset() {
		callAttribution.Scope, callAttribution.AgentType = schema.ScopeAuxiliary, passCompaction
	}
	if event, response := p.newCall(r, callAttribution, out); event != nil {
		event.Thinking, event.OutputSizes = response.Thinking, response.OutputSizes
		p.addCall(event, response, out)
		if !attribution.IsCopy && at.IsInValidRange() {
			p.Clock.observeTime(at)
			if at >= p.Clock.FirstLineAt {
				p.FirstCallAt = cmp.Or(p.FirstCallAt, at)
			}
		}
	}
	p.addToolCalls(r, attribution, out)
	return err
}

// parseProgressLine adds the subagent's call that a progress line repeats. It is
// marked as a copy, so it remains only if the subagent's transcript lacks it.
func (p *parser) parseProgressLine(r *record, at schema.Time, out *source.Sink) error {
	nested := &p.progressRecord
	if r.Progress.Type != "agent_progress" || !r.Progress.Record.IsObject() {
		return nil
	}
	err := nested.decode(r.Progress.Record)
	nested.IsSidechain, nested.AgentID = true, r.Progress.AgentID
	if nested.Type == "user" {
		p.Responses.observeUserLine(nested)
	}
	if nested.Type != "assistant" || nested.Message.Model == syntheticModel {
		return nil
	}
	err = cmp.Or(p.usage.decodeIfChanged(nested.Message.Usage), err)
	attribution := p.attributeRecord(r, cmp.Or(schema.ParseTime(nested.Timestamp), at))
	attribution.Scope, attribution.AgentID, attribution.IsCopy = schema.ScopeSubagent, nested.AgentID, true
	// Progress lines can omit the first line of a response, so they do not give the original's key for a reused id.
	event, response := p.newCall(nested, attribution, out)
	if event != nil && (!response.IsIDReused || !p.hasSubagentTranscript(nested.AgentID)) {
		p.addCall(event, response, out)
	}
	return err
}

func (p *parser) hasSubagentTranscript(agentID string) bool {
	name := filepath.Base("agent-" + agentID + ".jsonl")
	for _, dir := range []string{filepath.Join(trimTranscriptSuffix(p.path), "subagents"), filepath.Dir(p.path)} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return true
		}
	}
	return false
}

// newCall returns the row of an assistant line whose usage is in p.usage, or nil if the
// line has no billed counts. It retracts the keys that the line replaces.
func (p *parser) newCall(r *record, attribution schema.Attribution, out *source.Sink) (*schema.UsageEvent, *response) {
	counts := p.usage.countAnswer(&r.Message)
	at, size := attribution.OccurredAt, counts.PromptTokens()
	response := p.Responses.findResponse(r, at, &counts)
	response.addOutputSizes(r, at)
	hasBilledSize, supersededSizes := response.addLine(&r.Message, at, &counts)
	if size+counts.OutputTokens == 0 {
		return nil, response
	}
	for _, supersededSize := range supersededSizes {
		p.retractCall(response.newKey(supersededSize), at, out)
	}
	if response.IsIDReused || p.usage.releasedPromptTokens != size {
		p.retractCall(newUniqueIDKey(response.MessageID, p.usage.releasedPromptTokens), at, out)
	}
	if !hasBilledSize {
		return nil, response
	}
	if at.IsInValidRange() && response.FirstLineAt.IsInValidRange() {
		attribution.OccurredAt = min(at, response.FirstLineAt)
	}
	return &schema.UsageEvent{ID: response.newKey(size), Attribution: attribution, Labels: r.getLabels(), Counts: counts, CacheMiss: decodeCacheMiss(r.Message.Diagnostics)}, response
}

// retractCall retracts the key of a response, and the keys of its passes.
func (p *parser) retractCall(key schema.ID, at schema.Time, out *source.Sink) {
	if at != 0 && !at.IsInValidRange() {
		return // the replacement is rejected too
	}
	out.Add(schema.NewRetraction(schema.UsageEvents, key, at))
	for i, pass := range p.usage.passes {
		if agentType := separateCallTypes[pass.Type]; agentType != "" {
			out.Add(schema.NewRetraction(schema.UsageEvents, newPassKey(agentType, key, i), at))
		}
	}
}

// separateCallTypes has the agent_type of each pass that the response's own counts exclude.
var separateCallTypes = map[string]string{passAdvisor: "advisor", passCompaction: "compaction", passDeclined: "declined"}

func newPassKey(agentType string, responseKey schema.ID, passIndex int) schema.ID {
	return schema.NewID("claude-"+agentType, responseKey.String(), schema.FormatInt(int64(passIndex)))
}

// addCall adds the row of a response, and one for each of its passes that is billed separately.
func (p *parser) addCall(answer *schema.UsageEvent, response *response, out *source.Sink) {
	categories, declinedModel := response.FallbackCategories, ""
	for i, pass := range p.usage.passes {
		agentType := separateCallTypes[pass.Type]
		if agentType == "" || pass.isZero() {
			continue
		}
		event := &schema.UsageEvent{ID: newPassKey(agentType, answer.ID, i), Attribution: answer.Attribution, Labels: answer.Labels, Counts: pass.toCounts(pass.Model)}
		event.AgentID, event.AgentType = agentType, agentType
		event.ServiceTier, event.InferenceRegion = answer.ServiceTier, answer.InferenceRegion
		if event.Scope == schema.ScopeMain || pass.Type == passCompaction {
			event.Scope = schema.ScopeAuxiliary
		}
		switch pass.Type {
		case passCompaction:
			event.Model, event.Speed = cmp.Or(pass.Model, answer.Model), answer.Speed
		case passDeclined:
			if declinedModel != "" && declinedModel != pass.Model && len(categories) > 0 {
				categories = categories[1:] // one fallback block follows each declined model
			}
			declinedModel, event.IsRefusal = pass.Model, true
			if len(categories) > 0 {
				event.RefusalCategory = categories[0]
			}
		}
		out.Add(event)
	}
	out.Add(answer)
}

func (p *parser) isCompactionTranscript() bool {
	return strings.HasPrefix(filepath.Base(p.path), "agent-"+compactionAgentPrefix)
}

// findCompactionOffset returns the offset of the last prompt in a compaction's transcript.
// Earlier lines can repeat the conversation being compacted, whose calls keep their scope.
func findCompactionOffset(ctx context.Context, file source.File) int64 {
	var finder lastPromptFinder
	jsonl.ScanRelatedFile(ctx, file, &finder)
	return finder.offset
}

type lastPromptFinder struct {
	offset int64
	record record
}

func (f *lastPromptFinder) Parse(line *jsonl.Line, _ *source.Sink) error {
	if f.record.decode(line.Bytes) == nil && f.record.Type == "user" && f.record.Message.joinText() != "" {
		f.offset = line.Offset
	}
	return nil
}
