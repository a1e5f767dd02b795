// Package cursor reads the usage exports of Cursor's dashboard. The editor's own
// database holds the login token and no reliable usage, and is never opened.
package cursor

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
)

// Name is the source's name.
const Name = "cursor"

// Adapter implements source.Adapter.
type Adapter struct{}

func (Adapter) Describe() source.Descriptor {
	return source.Descriptor{
		Name: Name, Version: 1, HasModelCalls: true,
		Limitations: "A row sums all the calls of a request, without its session, project, tool calls, reasoning tokens or cache lifetimes, and auto hides the model.",
	}
}

// ListRoots returns nothing, because the user downloads the exports and names their location.
func (Adapter) ListRoots(source.Env) []source.Root { return nil }

func (Adapter) MatchesFileName(name string) bool { return hasExtension(name, ".csv", ".tsv") }

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(source.TrimCompressionSuffix(path))))
}

// ListInputs also accepts a .txt file that the user named, which is how spreadsheets save tab-separated values.
func (Adapter) ListInputs(trees []source.Tree) []source.Input {
	var inputs []source.Input
	for _, file := range source.ListFiles(trees) {
		input := source.Input{File: file, Read: rejectFile}
		if hasExtension(file.Path, ".csv", ".tsv", ".txt") {
			input.Read = source.NewDocumentReader(parseExport)
		}
		inputs = append(inputs, input)
	}
	return inputs
}

func rejectFile(context.Context, source.File, []byte, *source.Sink) ([]byte, error) {
	return nil, errors.New("not a .csv, .tsv or .txt file; export the usage from Cursor's dashboard as CSV")
}
