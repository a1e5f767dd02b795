package copilot

import (
	"cmp"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

var chatToolClasses = transcript.ToolClasses{
	"read_file": schema.ToolRead, "run_in_terminal": schema.ToolShell,
	"grep_search": schema.ToolSearch, "file_search": schema.ToolSearch, "semantic_search": schema.ToolSearch,
	"create_file": schema.ToolEdit, "apply_patch": schema.ToolEdit, "insert_edit_into_file": schema.ToolEdit,
	"replace_string_in_file": schema.ToolEdit, "multi_replace_string_in_file": schema.ToolEdit,
}

// chatRequest is a prompt in VS Code, with all its rounds of tool use. Each round is a model call.
type chatRequest struct {
	ID      string       `json:"requestId"`
	AtMS    source.Count `json:"timestamp"`
	ModelID string       `json:"modelId"`
	Message struct {
		Text string `json:"text"`
	} `json:"message"`
	PromptTokens     *source.Count    `json:"promptTokens"`     // of the last round
	CompletionTokens *source.Count    `json:"completionTokens"` // of all rounds
	Credits          float64          `json:"copilotCredits"`
	ModelTotals      []chatModelTotal `json:"modelTotals"`
	Result           *chatResult      `json:"result"` // nil until the request ends

	line int64 // of its last change
}

type chatModelTotal struct {
	Model        string       `json:"model"`
	InputTokens  source.Count `json:"inputTokens"` // includes CachedTokens
	CachedTokens source.Count `json:"cachedTokens"`
	OutputTokens source.Count `json:"outputTokens"`
}

type chatResult struct {
	Metadata struct {
		ResponseID   string       `json:"responseId"` // the only id that a fork preserves
		Model        string       `json:"resolvedModel"`
		PromptTokens source.Count `json:"promptTokens"` // of the last round
		OutputTokens source.Count `json:"outputTokens"` // of the last round
		Rounds       []struct {
			ToolCalls []struct {
				Name      string `json:"name"`
				Arguments string `json:"arguments"`
			} `json:"toolCalls"`
		} `json:"toolCallRounds"`
	} `json:"metadata"`
}

// copyStrings replaces the strings of r, which alias the line that they were decoded from, with copies.
func (r *chatRequest) copyStrings() {
	texts := []*string{&r.ID, &r.ModelID, &r.Message.Text}
	for i := range r.ModelTotals {
		texts = append(texts, &r.ModelTotals[i].Model)
	}
	if r.Result != nil {
		texts = append(texts, &r.Result.Metadata.ResponseID, &r.Result.Metadata.Model)
		for _, round := range r.Result.Metadata.Rounds {
			for i := range round.ToolCalls {
				texts = append(texts, &round.ToolCalls[i].Name, &round.ToolCalls[i].Arguments)
			}
		}
	}
	for _, text := range texts {
		*text = strings.Clone(*text)
	}
}

func (r *chatRequest) newKey(parts ...string) schema.ID {
	return schema.NewID(append([]string{Name + "-chat", cmp.Or(r.Result.Metadata.ResponseID, r.ID)}, parts...)...)
}

// addRequest adds the rows of r, unless it is unfinished or the CLI ran it and has its own log of it.
func (c *chat) addRequest(r *chatRequest, out *source.Sink) {
	if r.Result == nil || strings.HasPrefix(r.ModelID, "copilotcli/") {
		return
	}
	attribution := schema.Attribution{OccurredAt: schema.UnixMilli(r.AtMS.Int()), SessionID: c.sessionID, Scope: schema.ScopeMain, Project: c.project}
	c.prompts.AddPrompt(transcript.Prompt{ID: r.newKey("message"), Attribution: attribution, Text: r.Message.Text}, out)
	for i, round := range r.Result.Metadata.Rounds {
		for j, call := range round.ToolCalls {
			key := r.newKey("tool", schema.FormatInt(int64(i)), schema.FormatInt(int64(j)))
			out.Add(chatToolClasses.NewToolCall(key, attribution, call.Name, source.Raw(call.Arguments)))
		}
	}
	if len(r.ModelTotals) > 0 {
		r.addModelTotals(attribution, out)
	} else if counts := r.toCounts(); counts.InputTokens+counts.OutputTokens > 0 {
		out.Add(&schema.UsageEvent{ID: r.newKey("call"), Attribution: attribution, Counts: counts})
	}
}

// toCounts returns the usage of a request without model totals.
func (r *chatRequest) toCounts() schema.Counts {
	metadata := &r.Result.Metadata
	output := cmp.Or(r.CompletionTokens, &metadata.OutputTokens).Int()
	counts := schema.Counts{
		Model: cmp.Or(metadata.Model, strings.TrimPrefix(r.ModelID, "copilot/")), Provenance: schema.Partial,
		InputTokens: cmp.Or(r.PromptTokens, &metadata.PromptTokens).Int(), OutputTokens: output, LoggedOutput: output,
		ReportedCostUSD: schema.Positive(r.Credits / creditsPerUSD),
	}
	if len(metadata.Rounds) > 1 {
		counts.IsSum, counts.OutputIsLowerBound = schema.Some(true), r.CompletionTokens == nil
	}
	return counts
}

// addModelTotals adds one row per model, and divides the request's charge among them by their tokens.
func (r *chatRequest) addModelTotals(attribution schema.Attribution, out *source.Sink) {
	// An earlier run may have read the request's result before its totals were written.
	out.Add(schema.NewRetraction(schema.UsageEvents, r.newKey("call"), attribution.OccurredAt))
	var requestTokens int64
	for _, total := range r.ModelTotals {
		requestTokens += total.InputTokens.Int() + total.OutputTokens.Int()
	}
	for _, total := range r.ModelTotals {
		logged := usage{Model: total.Model, InputTokens: total.InputTokens, CacheReadTokens: total.CachedTokens, OutputTokens: total.OutputTokens}
		if logged.isEmpty() {
			continue
		}
		share := float64(total.InputTokens.Int()+total.OutputTokens.Int()) / float64(requestTokens)
		event := &schema.UsageEvent{ID: r.newKey("call", total.Model), Attribution: attribution, Counts: logged.toCounts()}
		event.IsSum, event.ReportedCostUSD = schema.Some(true), schema.Positive(share*r.Credits/creditsPerUSD)
		out.Add(event)
	}
}
