// Package kilo reads the logs of Kilo's CLI, which is a fork of OpenCode, and of
// its former editor extension, which is a fork of Roo Code. Both keep those formats.
package kilo

import (
	"slices"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/clinetask"
	"github.com/tokenlake/tokenlake/pipeline/source/opencode"
)

const name = "kilo"

var (
	cli       = opencode.Adapter{Name: name, DatabaseVariable: "KILO_DB"}
	extension = clinetask.Extension{
		SourceName: name, ID: "kilocode.kilo-code",
		RooFormat: &clinetask.RooFormat{InputIncludesCacheSince: time.Date(2025, 11, 12, 0, 0, 0, 0, time.UTC)},
	}
)

// Adapter implements source.Adapter and source.DirectoryFilter.
type Adapter struct{}

func (Adapter) Describe() source.Descriptor {
	descriptor := cli.Describe()
	descriptor.Limitations = "Title calls and the lifetime of cache writes are not logged, nor are reasoning tokens and tool results in the editor extension."
	return descriptor
}

func (Adapter) ListRoots(env source.Env) []source.Root {
	return slices.Concat(cli.ListRoots(env), extension.ListRoots(env))
}

func (Adapter) MatchesFileName(name string) bool {
	return cli.MatchesFileName(name) || extension.MatchesFileName(name)
}

func (Adapter) MatchesDirectory(path string) bool { return extension.MatchesDirectory(path) }

func (Adapter) ListInputs(trees []source.Tree) []source.Input {
	return slices.Concat(cli.ListInputs(trees), extension.ListInputs(trees))
}
