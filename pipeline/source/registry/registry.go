// Package registry lists the adapters. A new source is one package and one line in Adapters.
package registry

import (
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/amp"
	"github.com/tokenlake/tokenlake/pipeline/source/caveman"
	"github.com/tokenlake/tokenlake/pipeline/source/claude"
	"github.com/tokenlake/tokenlake/pipeline/source/cline"
	"github.com/tokenlake/tokenlake/pipeline/source/codex"
	"github.com/tokenlake/tokenlake/pipeline/source/copilot"
	"github.com/tokenlake/tokenlake/pipeline/source/cursor"
	"github.com/tokenlake/tokenlake/pipeline/source/droid"
	"github.com/tokenlake/tokenlake/pipeline/source/gemini"
	"github.com/tokenlake/tokenlake/pipeline/source/kilo"
	"github.com/tokenlake/tokenlake/pipeline/source/kimi"
	"github.com/tokenlake/tokenlake/pipeline/source/openclaw"
	"github.com/tokenlake/tokenlake/pipeline/source/opencode"
	"github.com/tokenlake/tokenlake/pipeline/source/pi"
	"github.com/tokenlake/tokenlake/pipeline/source/qwen"
	"github.com/tokenlake/tokenlake/pipeline/source/roo"
	"github.com/tokenlake/tokenlake/pipeline/source/rtk"
	"github.com/tokenlake/tokenlake/pipeline/source/sidcode"
	"github.com/tokenlake/tokenlake/pipeline/source/statement"
	"github.com/tokenlake/tokenlake/pipeline/source/subagenttax"
	"github.com/tokenlake/tokenlake/pipeline/source/swob"
)

// Adapters lists every source, agents first.
var Adapters = []source.Adapter{
	claude.Adapter{},
	codex.Adapter{},
	gemini.Adapter{},
	opencode.NewAdapter(),
	pi.Adapter{},
	sidcode.Adapter{},
	copilot.Adapter{},
	cursor.Adapter{},
	cline.Adapter{},
	roo.NewAdapter(),
	kilo.Adapter{},
	qwen.Adapter{},
	kimi.Adapter{},
	amp.Adapter{},
	droid.Adapter{},
	openclaw.Adapter{},
	rtk.Adapter{},
	caveman.Adapter{},
	subagenttax.Adapter{},
	swob.Adapter{},
	statement.Adapter{},
}

// ListDescriptors returns the descriptors of Adapters, in order.
func ListDescriptors() []source.Descriptor {
	descriptors := make([]source.Descriptor, len(Adapters))
	for i, adapter := range Adapters {
		descriptors[i] = adapter.Describe()
	}
	return descriptors
}

// ListNames returns the names of all sources, which are the values of the partition key source.
func ListNames() []string {
	var names []string
	for _, descriptor := range ListDescriptors() {
		names = append(names, descriptor.Name)
	}
	return names
}

// FindDescriptor returns the descriptor of the named source, or the zero value if there is none.
func FindDescriptor(name string) source.Descriptor {
	for _, descriptor := range ListDescriptors() {
		if descriptor.Name == name {
			return descriptor
		}
	}
	return source.Descriptor{}
}
