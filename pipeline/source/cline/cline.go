// Package cline reads the session files of Cline's CLI, and the task logs of its editor extension.
//
// The CLI logs no response id, and a fork repeats its parent's messages unchanged. A call is
// identified by its message's id together with its time, because the id has only eight random characters.
package cline

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/clinetask"
)

// Name is the source's name.
const Name = "cline"

const messagesSuffix = ".messages.json"

var extension = clinetask.Extension{SourceName: Name, ID: "saoudrizwan.claude-dev"}

// Adapter implements source.Adapter and source.DirectoryFilter.
type Adapter struct{}

func (Adapter) Describe() source.Descriptor {
	return source.Descriptor{
		Name: Name, Version: 1, HasModelCalls: true, HasEvents: true, HasTranscript: true,
		Limitations: "Reasoning tokens are missing from the output of OpenAI's protocols, and compaction calls and the lifetime of cache writes are not logged.",
	}
}

// ListRoots always includes the default directories, because logs can predate a variable.
func (Adapter) ListRoots(env source.Env) []source.Root {
	dataDirectory := cmp.Or(env.ExpandHome(env.Getenv("CLINE_DATA_DIR")), filepath.Join(env.ResolvePath("CLINE_DIR", ".cline"), "data"))
	var roots []source.Root
	for _, directory := range []string{dataDirectory, env.JoinHome(".cline", "data")} {
		roots = append(roots, source.Root{Path: filepath.Join(directory, "sessions")}, source.Root{Path: filepath.Join(directory, "tasks")})
	}
	if directory := env.Getenv("CLINE_SESSION_DATA_DIR"); directory != "" {
		roots = append(roots, source.Root{Path: env.ExpandHome(directory)})
	}
	return slices.Concat(roots, extension.ListRoots(env))
}

func (Adapter) MatchesFileName(name string) bool {
	return strings.HasSuffix(name, messagesSuffix) || extension.MatchesFileName(name)
}

func (Adapter) MatchesDirectory(path string) bool { return extension.MatchesDirectory(path) }

func (Adapter) ListInputs(trees []source.Tree) []source.Input {
	inputs := extension.ListInputs(trees)
	for _, file := range source.ListFiles(trees) {
		if strings.HasSuffix(file.Path, messagesSuffix) {
			directory := filepath.Dir(file.Path)
			manifest := source.StatFile(filepath.Join(directory, filepath.Base(directory)+".json"))
			read := source.NewDocumentReader(func(_ source.File, data []byte, out *source.Sink) error {
				return parseThread(data, source.ReadSidecarFile(manifest.Path), out)
			})
			inputs = append(inputs, source.Input{File: file, RelatedFiles: []source.File{manifest}, Read: read})
		}
	}
	return inputs
}
