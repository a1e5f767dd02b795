// Package roo reads the task logs of Roo Code, an editor extension that is a fork of Cline's and keeps its format.
package roo

import (
	"time"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/clinetask"
)

// Adapter implements source.Adapter.
type Adapter struct{ clinetask.Extension }

// NewAdapter returns the Adapter for Roo Code.
func NewAdapter() Adapter {
	return Adapter{clinetask.Extension{
		SourceName: "roo", ID: "rooveterinaryinc.roo-cline",
		RooFormat: &clinetask.RooFormat{InputIncludesCacheSince: time.Date(2025, 11, 1, 0, 0, 0, 0, time.UTC)},
	}}
}

// Describe implements source.Adapter.
func (a Adapter) Describe() source.Descriptor {
	return source.Descriptor{
		Name: a.SourceName, Version: 1, HasModelCalls: true, HasEvents: true,
		Limitations: "Reasoning tokens, tool results and the lifetime of cache writes are not logged, and a compaction logs only its cost.",
	}
}
