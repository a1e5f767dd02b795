package gemini

import (
	"bytes"
	"cmp"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

var toolClasses = transcript.ToolClasses{
	"read_file": schema.ToolRead, "read_many_files": schema.ToolRead,
	"replace": schema.ToolEdit, "write_file": schema.ToolEdit,
	"grep_search": schema.ToolSearch, "search_file_content": schema.ToolSearch,
	"google_web_search": schema.ToolSearch, "web_fetch": schema.ToolSearch,
	"run_shell_command": schema.ToolShell,
}

func (p *parser) parseResponse(m *message, out *source.Sink) {
	attribution := p.newAttribution(m)
	if counts := m.Tokens.toCounts(m.Model); counts.PromptTokens()+counts.OutputTokens > 0 {
		out.Add(&schema.UsageEvent{
			ID: schema.NewID(Name, m.getKey()), Attribution: attribution, Counts: counts, Thinking: m.measureThinking(), OutputSizes: m.measureOutput(),
		})
	}
	for i, logged := range m.ToolCalls {
		// Call ids are derived from the clock or a counter, so they are unique only within a message.
		id := schema.NewToolCallID(Name, m.getKey()+" "+cmp.Or(logged.ID, schema.FormatInt(int64(i))))
		call := toolClasses.NewToolCall(id, attribution, logged.Name, logged.Args)
		call.ToolResult = logged.toResult(call.ToolClass == schema.ToolShell)
		out.Add(call)
	}
}

// toCounts makes the counts disjoint. Google includes the cached tokens in the input and
// excludes the thoughts from the output; the total shows whether a gateway does otherwise.
func (t *tokens) toCounts(model string) schema.Counts {
	input, cached, output, thoughts := t.Input.Int(), t.Cached.Int(), t.Output.Int(), t.Thoughts.Int()
	switch difference := t.Total.Int() - (input + t.Tool.Int() + output + thoughts); {
	case difference == cached:
		input += cached
	case difference == -thoughts && thoughts <= output:
		output -= thoughts
	}
	cached = min(cached, input)
	return schema.Counts{
		Model: model, Provenance: schema.Reported, InputTokens: input - cached + t.Tool.Int(), CacheReadTokens: cached,
		OutputTokens: output + thoughts, ReasoningTokens: schema.Some(thoughts), LoggedOutput: t.Output.Int(),
	}
}

// measureThinking counts the thought summaries, because the thoughts themselves are not logged.
func (m *message) measureThinking() schema.Thinking {
	if m.Thoughts == nil {
		return schema.Thinking{}
	}
	thinking := schema.NewEmptyThinking()
	for _, thought := range m.Thoughts {
		thinking.AddBlock(transcript.CountUTF16(thought.Subject.Text())+transcript.CountUTF16(thought.Description.Text()), 0)
	}
	return thinking
}

func (m *message) measureOutput() (sizes schema.OutputSizes) {
	if m.Content.IsArray() {
		sizes.AddBlock(int64(len(m.getText())), 0)
	} else {
		sizes.AddBlock(m.Content.TextBytes(), 0)
	}
	for i := range m.ToolCalls {
		sizes.AddBlock(0, int64(len(m.ToolCalls[i].Args)))
	}
	return sizes
}

func (c *toolCall) toResult(isShell bool) schema.ToolResult {
	isError := c.Status == "error" || c.Status == "cancelled"
	if !isError && c.Status != "success" {
		return schema.ToolResult{}
	}
	var textBytes int64
	for _, p := range c.Result {
		response := &p.FunctionResponse.Response
		textBytes += p.Text.TextBytes() + response.Output.TextBytes() + response.Error.TextBytes()
		isError = isError || isShell && hasNonzeroExitCode(response.Output)
	}
	return transcript.NewToolResult(schema.ParseTime(c.Timestamp), textBytes, isError)
}

// hasNonzeroExitCode reads the trailer that the client appends to a command's
// output. The call's status is "success" whenever the command could be started.
func hasNonzeroExitCode(output source.Raw) bool {
	const maxTrailerBytes = 200
	_, code, _ := bytes.Cut(output[max(0, len(output)-maxTrailerBytes):], []byte(`\nExit Code: `))
	return len(code) > 0 && '1' <= code[0] && code[0] <= '9'
}
