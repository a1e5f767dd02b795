// Package copilot reads the logs of GitHub Copilot: the event logs and the session
// database of its CLI, and the chat files of Visual Studio Code.
package copilot

import (
	"path/filepath"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/pipeline/source/sqlite"
	"github.com/tokenlake/tokenlake/pipeline/source/vscode"
)

// Name is the source's name.
const Name = "copilot"

const (
	sessionsDirectory = "session-state"
	eventsFileName    = "events.jsonl"
	databaseFileName  = "session-store.db"

	workspacesDirectory       = "workspaceStorage"
	workspaceChatsDirectory   = "chatSessions"
	emptyWindowChatsDirectory = "emptyWindowChatSessions"
)

// Adapter implements source.Adapter and source.DirectoryFilter.
type Adapter struct{}

func (Adapter) Describe() source.Descriptor {
	return source.Descriptor{
		Name: Name, Version: 1, HasModelCalls: true, HasEvents: true, HasTranscript: true,
		Limitations: "VS Code usually logs only the last prompt of a request, older CLI versions log only totals at a clean exit, and the lifetime of cache writes is not logged.",
	}
}

// ListRoots always includes the CLI's default directory, because logs can predate the variable.
func (Adapter) ListRoots(env source.Env) []source.Root {
	var roots []source.Root
	for _, directory := range []string{env.ResolvePath("COPILOT_HOME", ".copilot"), env.JoinHome(".copilot")} {
		roots = append(roots, source.Root{Path: filepath.Join(directory, sessionsDirectory)}, source.Root{Path: filepath.Join(directory, databaseFileName)})
	}
	return slices.Concat(roots, vscode.ListRoots(env, workspacesDirectory, "globalStorage/"+emptyWindowChatsDirectory))
}

func (Adapter) MatchesFileName(name string) bool {
	return name == databaseFileName || isChatFileName(name)
}

func isChatFileName(name string) bool { return source.IsJSONL(name) || filepath.Ext(name) == ".json" }

// MatchesDirectory excludes the working files of a CLI session, and the workspace data of other extensions.
func (Adapter) MatchesDirectory(path string) bool {
	grandparent := filepath.Base(filepath.Dir(filepath.Dir(path)))
	return grandparent != sessionsDirectory && (grandparent != workspacesDirectory || filepath.Base(path) == workspaceChatsDirectory)
}

// ListInputs reads a JSON file as a chat only in a chat directory, or if it is itself a
// root, as an exported chat is. Other JSON files, such as config.json, can hold tokens.
func (Adapter) ListInputs(trees []source.Tree) []source.Input {
	var inputs []source.Input
	readEvents := jsonl.NewReader(func(file source.File) jsonl.Parser { return newEventParser(filepath.Base(filepath.Dir(file.Path))) })
	for _, tree := range trees {
		for _, file := range tree.Files {
			name, directoryName := filepath.Base(file.Path), filepath.Base(filepath.Dir(file.Path))
			isRoot := file.Path == tree.Path
			switch {
			case name == databaseFileName || isRoot && filepath.Ext(name) == ".db":
				inputs = append(inputs, sqlite.NewInput(file, func(source.File) sqlite.Parser { return &databaseParser{} }))
			case source.TrimCompressionSuffix(name) == eventsFileName:
				inputs = append(inputs, source.Input{File: file, Read: readEvents})
			case isChatFileName(name) && (isRoot || directoryName == workspaceChatsDirectory || directoryName == emptyWindowChatsDirectory):
				inputs = append(inputs, source.Input{File: file, Read: readChat})
			}
		}
	}
	return inputs
}
