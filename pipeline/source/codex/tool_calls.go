package codex

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/tokenlake/tokenlake/pipeline/shell"
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

// maxPendingCalls limits the parser's state when calls get no output.
const maxPendingCalls = 128

// pendingCall is an invocation whose row is incomplete. Two lines complete it, in either order: the output,
// which the model received, and in paginated rollouts the CommandExecution item, which has the executed command.
type pendingCall struct {
	Key         schema.ID
	CallID      string
	At          schema.Time
	ShellTool   string `json:",omitempty"` // the tool's name, if it is a shell tool
	CommandHash uint16 `json:",omitempty"` // too short to disclose the command; 0 if it is unknown

	IsInScript, AwaitsItem bool              `json:",omitempty"`
	ItemOutputBytes        int64             `json:",omitempty"`
	Result                 schema.ToolResult `json:",omitzero"`
}

func (c *pendingCall) awaitsOutput() bool { return !c.Result.ResultBytes.Valid }

func hashCommand(command string) uint16 {
	if command == "" {
		return 0
	}
	return max(uint16(xxh3.HashString(command)), 1)
}

func (p *parser) parseToolCall(r *payload, at schema.Time, out *source.Sink) {
	p.Response.HasOutput = true
	p.Response.OutputSizes.AddBlock(0, r.Arguments.TextBytes()+r.Input.TextBytes()+int64(len(r.Action)))
	callID, key := strings.Clone(r.CallID), r.CallID
	if transcript.IsSequentialCallID(key) {
		key += " " + p.allocateOrdinal(&p.Ordinals.ToolCalls)
	}
	for i, invocation := range listInvocations(r) {
		pending := pendingCall{Key: schema.NewToolCallID(Name, key), CallID: callID, At: at, IsInScript: r.Name == "exec"}
		if i > 0 {
			pending.Key = schema.NewToolCallID(Name, key+" #"+schema.FormatInt(int64(i)))
		}
		if invocation.class == schema.ToolShell {
			pending.ShellTool, pending.CommandHash = strings.Clone(invocation.tool), hashCommand(invocation.command)
			pending.AwaitsItem = p.Thread.IsPaginated
		}
		call := p.newToolCall(pending.Key, invocation, at)
		if invocation.class != schema.ToolShell && i == 0 { // a script's other invocations have no input of their own
			call.InputHash = schema.HashInput(call.SessionID, cmp.Or(r.Arguments.JSON(), r.Input.JSON()))
		}
		out.Add(call)
		p.PendingCalls = append(p.PendingCalls[max(len(p.PendingCalls)+1-maxPendingCalls, 0):], pending)
	}
}

func (p *parser) newToolCall(key schema.ID, invocation invocation, at schema.Time) *schema.ToolCall {
	call := toolClasses.NewToolCall(key, p.newAttribution(at, p.IsInCopy), invocation.tool, nil)
	call.PathHash = schema.HashPath(call.SessionID, invocation.path)
	if invocation.command != "" {
		call.Command, call.InputHash = shell.Outline(invocation.command), schema.HashInput(call.SessionID, invocation.command)
	}
	return call
}

// removeCompletedCalls retains only the latest commands that have an output but no item,
// because they can still be running. In migrated history, the items never arrive.
func (p *parser) removeCompletedCalls() {
	const maxRunningCommands = 8
	runningCount := 0
	for i := len(p.PendingCalls) - 1; i >= 0; i-- {
		if c := &p.PendingCalls[i]; !c.awaitsOutput() && c.AwaitsItem {
			runningCount++
			c.AwaitsItem = runningCount <= maxRunningCommands
		}
	}
	p.PendingCalls = slices.DeleteFunc(p.PendingCalls, func(c pendingCall) bool { return !c.awaitsOutput() && !c.AwaitsItem })
}

// parseToolOutput adds a call's result. A script has one output for all its
// invocations, whose size is divided in proportion to their ItemOutputBytes.
func (p *parser) parseToolOutput(r *payload, at schema.Time, out *source.Sink) {
	var calls []*pendingCall
	var outputBytes, imageCount, totalWeight int64
	for i := range p.PendingCalls {
		if c := &p.PendingCalls[i]; c.CallID == r.CallID && c.awaitsOutput() {
			calls, totalWeight = append(calls, c), totalWeight+c.ItemOutputBytes+1
		}
	}
	var isError schema.Opt[bool]
	for i, part := range decodeParts(r.Output) {
		if outputBytes += part.Text.TextBytes(); i == 0 {
			isError = detectToolError(part.Text)
		}
		if part.isImage() {
			imageCount++
		}
	}
	if len(calls) > 0 {
		index := max(0, slices.IndexFunc(calls, func(c *pendingCall) bool { return c.ShellTool == "" })) // a shell returns no images
		calls[index].Result.ResultImageCount = schema.Positive(imageCount)
	}
	for _, c := range calls {
		share := outputBytes * (c.ItemOutputBytes + 1) / totalWeight
		outputBytes, totalWeight = outputBytes-share, totalWeight-c.ItemOutputBytes-1
		c.Result.ResultAt, c.Result.ResultBytes = at, schema.Some(share)
		if !c.Result.IsError.Valid && (len(calls) == 1 || !isError.Valid) {
			// Without an error message, a shell command's status is unknown, and any other tool has succeeded.
			c.Result.IsError = schema.Opt[bool]{Value: isError.Value, Valid: isError.Valid || c.ShellTool == ""}
		}
		out.Add(&schema.ToolCall{ID: c.Key, ToolResult: c.Result})
	}
	p.removeCompletedCalls()
}

// parseCommandItem matches an executed command to the call that requested it.
func (p *parser) parseCommandItem(r *payload, at schema.Time, out *source.Sink) {
	if initiator := r.Item.Source.Text(); initiator == "user_shell" || initiator == "unified_exec_interaction" {
		return // typed by the user, or input to a command that already has a row
	}
	executed := newShellInvocation("exec_command", decodeCommand(r.Item.Command))
	if executed.class != schema.ToolShell {
		return
	}
	status := r.Item.Status.Text()
	isError := schema.Some(status == "failed" || status == "declined" || r.Item.ExitCode != 0)
	c := p.findPendingCommand(r.Item.ID, executed.command)
	if c == nil {
		p.addUnmatchedCommand(r, executed, isError, at, out)
		return
	}
	c.AwaitsItem, c.ItemOutputBytes, c.Result.IsError = false, r.Item.Output.TextBytes(), isError
	switch {
	case c.CommandHash == 0:
		executed.tool = c.ShellTool
		out.Add(p.newToolCall(c.Key, executed, c.At))
	case c.CommandHash != hashCommand(executed.command):
		out.Add(&schema.ToolCall{ID: c.Key, ToolHook: schema.ToolHook{RewrittenToRTK: schema.Some(shell.RunsRTK(executed.command))}})
	}
	if !c.awaitsOutput() {
		out.Add(&schema.ToolCall{ID: c.Key, ToolResult: c.Result})
		p.removeCompletedCalls()
	}
}

// findPendingCommand returns the call that a CommandExecution item belongs to, or nil. A direct call has the
// item's id. A script's command is matched by its text, unless that is computed or a hook rewrote it to use rtk.
func (p *parser) findPendingCommand(itemID, command string) *pendingCall {
	hash := hashCommand(command)
	for _, isMatch := range []func(*pendingCall) bool{
		func(c *pendingCall) bool { return c.CallID == itemID },
		func(c *pendingCall) bool { return c.IsInScript && c.CommandHash == hash && c.awaitsOutput() },
		func(c *pendingCall) bool { return c.IsInScript && c.CommandHash == hash },
		func(c *pendingCall) bool { return c.IsInScript && c.CommandHash == 0 && c.awaitsOutput() },
		func(c *pendingCall) bool { return c.IsInScript && c.awaitsOutput() && shell.RunsRTK(command) },
		func(c *pendingCall) bool { return c.IsInScript && c.CommandHash == 0 },
	} {
		for i := range p.PendingCalls {
			if c := &p.PendingCalls[i]; c.AwaitsItem && isMatch(c) {
				return c
			}
		}
	}
	return nil
}

// addUnmatchedCommand adds a command that has no pending call, such as the second
// iteration of a loop. If a call has the item's id, that call's row wins the merge.
func (p *parser) addUnmatchedCommand(r *payload, executed invocation, isError schema.Opt[bool], at schema.Time, out *source.Sink) {
	call := p.newToolCall(schema.NewToolCallID(Name, r.Item.ID), executed, at)
	if startedAt := schema.UnixMilli(r.StartedAtMs.Int()); startedAt.IsInValidRange() {
		call.OccurredAt = startedAt
	}
	outputBytes := r.Item.Output.TextBytes()
	for _, c := range slices.Backward(p.PendingCalls) {
		if c.IsInScript && c.awaitsOutput() && len(p.PendingCalls) < maxPendingCalls {
			out.Add(call)
			p.PendingCalls = append(p.PendingCalls, pendingCall{
				Key: call.ID, CallID: c.CallID, ItemOutputBytes: outputBytes, Result: schema.ToolResult{IsError: isError},
			})
			return
		}
	}
	call.ToolResult = transcript.NewToolResult(at, outputBytes, isError.Value)
	out.Add(call)
}

// parseWebSearch adds a search that the provider ran within a response. Its results are not logged.
func (p *parser) parseWebSearch(r *payload, at schema.Time, out *source.Sink) {
	// Older clients log no action. Opening a page has no fee.
	if cmp.Or(decodeStringField(r.Action, "type"), "search") == "search" {
		p.Response.WebSearchCount++
	}
	key := schema.NewToolCallID(Name, "web_search "+p.allocateOrdinal(&p.Ordinals.ToolCalls))
	call := p.newToolCall(key, invocation{tool: "web_search"}, at)
	call.ResultAt, call.IsError = at, schema.Some(r.Status.Text() == "failed")
	out.Add(call)
}
