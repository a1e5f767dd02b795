package pi

import (
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/transcript"
	"github.com/tokenlake/tokenlake/schema"
)

// Dialect holds what differs between the clients that write pi's entries.
type Dialect struct {
	// NewToolCall returns the row of a toolCall block.
	NewToolCall func(id schema.ID, attribution schema.Attribution, name string, arguments source.Raw) *schema.ToolCall
	// ReportsFailure reports whether the details of a tool result show a failure that isError omits.
	ReportsFailure func(details source.Raw) bool
	// ParseParentSession returns the session id in a header's parentSession.
	ParseParentSession func(reference string) string
}

var piDialect = Dialect{
	NewToolCall: transcript.ToolClasses{
		"read": schema.ToolRead, "edit": schema.ToolEdit, "write": schema.ToolEdit,
		"grep": schema.ToolSearch, "bash": schema.ToolShell,
	}.NewToolCall,
	ReportsFailure:     func(source.Raw) bool { return false },
	ParseParentSession: parseSessionID,
}
