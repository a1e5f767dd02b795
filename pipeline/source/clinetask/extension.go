// Package clinetask reads the task logs of Cline's editor extension and of its forks, Roo Code and Kilo.
//
// A task's log is one JSON array, which the extension rewrites. An entry is identified by the task
// and its timestamp, never by its index, because restoring a checkpoint removes entries.
package clinetask

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/vscode"
)

const logFileName = "ui_messages.json"

// Extension describes one of the extensions. Its methods are those of source.Adapter
// except Describe, and that of source.DirectoryFilter.
type Extension struct {
	// SourceName is the source's name, which is part of every row's key.
	SourceName string
	// ID is the extension's identifier in the editor.
	ID string
	// RooFormat is nil for Cline itself.
	RooFormat *RooFormat
}

// RooFormat describes Roo Code or a fork of it. Those keep their metadata in other files than Cline.
type RooFormat struct {
	// InputIncludesCacheSince is the release date from which tokensIn includes the cache counts under every protocol.
	InputIncludesCacheSince time.Time
}

// ListRoots returns the extension's tasks directory in each editor.
func (e Extension) ListRoots(env source.Env) []source.Root {
	return vscode.ListRoots(env, "globalStorage/"+e.ID+"/tasks")
}

// MatchesFileName accepts a task's log.
func (Extension) MatchesFileName(name string) bool { return name == logFileName }

// MatchesDirectory excludes the Git repository that a task can contain.
func (Extension) MatchesDirectory(path string) bool { return filepath.Base(path) != "checkpoints" }

// ListInputs returns one input per task log in trees, and ignores other files.
func (e Extension) ListInputs(trees []source.Tree) []source.Input {
	var inputs []source.Input
	projectLoaders := map[string]func() map[string]string{} // by the path of Cline's task history
	for _, file := range source.ListFiles(trees) {
		if !e.MatchesFileName(filepath.Base(file.Path)) {
			continue
		}
		directory := filepath.Dir(file.Path)
		if e.RooFormat != nil {
			item := source.StatFile(filepath.Join(directory, "history_item.json"))
			conversation := source.StatFile(filepath.Join(directory, "api_conversation_history.json"))
			inputs = append(inputs, e.newInput(file, []source.File{item, conversation}, func(ctx context.Context, out *source.Sink) metadata {
				return readRooMetadata(ctx, item, conversation, out)
			}))
			continue
		}
		// The history changes with every task, so it is not a related file: all tasks would be read again.
		historyPath := filepath.Join(directory, "..", "..", "state", "taskHistory.json")
		if projectLoaders[historyPath] == nil {
			projectLoaders[historyPath] = sync.OnceValue(func() map[string]string { return readClineProjects(historyPath) })
		}
		loadProjects, modelFile := projectLoaders[historyPath], source.StatFile(filepath.Join(directory, "task_metadata.json"))
		inputs = append(inputs, e.newInput(file, []source.File{modelFile}, func(context.Context, *source.Sink) metadata {
			return metadata{project: loadProjects()[filepath.Base(directory)], selections: readClineSelections(modelFile)}
		}))
	}
	return inputs
}

func (e Extension) newInput(log source.File, relatedFiles []source.File, readMetadata func(context.Context, *source.Sink) metadata) source.Input {
	read := func(ctx context.Context, file source.File, checkpoint []byte, out *source.Sink) ([]byte, error) {
		t := task{Extension: e, id: filepath.Base(filepath.Dir(file.Path)), metadata: readMetadata(ctx, out), out: out}
		return source.NewDocumentReader(t.parse)(ctx, file, checkpoint, out)
	}
	return source.Input{File: log, RelatedFiles: relatedFiles, Read: read}
}
