// Package opencode reads the logs of OpenCode and of the clients forked from it:
// the JSON files of version 1.1, and the SQLite tables of versions 1 and 2.
//
// No response id is logged, and a session fork copies every message under a new
// id. A copy keeps the message's creation time, so a call is identified by that
// time, its model and its token counts. The counts are zero until the response
// ends, and produce no row before then.
package opencode

import (
	"path/filepath"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/sqlite"
)

// Adapter implements source.Adapter for one client that uses OpenCode's format.
type Adapter struct {
	// Name is the source's name, and also the name of the client's data directory and database.
	Name string
	// DatabaseVariable is the environment variable that overrides the database's path.
	DatabaseVariable string
}

// NewAdapter returns the Adapter for OpenCode itself.
func NewAdapter() Adapter { return Adapter{Name: "opencode", DatabaseVariable: "OPENCODE_DB"} }

// Describe implements source.Adapter.
func (a Adapter) Describe() source.Descriptor {
	return source.Descriptor{
		Name: a.Name, Version: 3,
		HasModelCalls: true, HasEvents: true, HasTranscript: true, HasFrameworkText: true,
		Limitations: "The lifetime of cache writes is not logged, and title calls appear only in the session totals of OpenCode 2.",
	}
}

// ListRoots implements source.Adapter. It names each relevant subdirectory,
// because the data directory also contains Git repositories.
func (a Adapter) ListRoots(env source.Env) []source.Root {
	dataDirectory := filepath.Join(env.ResolvePath("XDG_DATA_HOME", ".local", "share"), a.Name)
	var roots []source.Root
	for _, directory := range []string{dataDirectory, env.JoinHome(".local", "share", a.Name)} {
		roots = append(roots,
			source.Root{Path: directory, Shallow: true},
			source.Root{Path: filepath.Join(directory, "storage", sessionDirectory)},
			source.Root{Path: filepath.Join(directory, "storage", messageDirectory)})
	}
	if path := env.ExpandHome(env.Getenv(a.DatabaseVariable)); path != "" {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dataDirectory, path)
		}
		roots = append(roots, source.Root{Path: path})
	}
	return roots
}

// MatchesFileName implements source.Adapter. The prerelease channels of a forked
// client can still name their databases after OpenCode.
func (a Adapter) MatchesFileName(name string) bool {
	return isRecordFile(name) || filepath.Ext(name) == ".db" && (strings.HasPrefix(name, a.Name) || strings.HasPrefix(name, "opencode"))
}

// ListInputs implements source.Adapter.
func (a Adapter) ListInputs(trees []source.Tree) []source.Input {
	var inputs []source.Input
	store := newFileStore(a.Name)
	for _, file := range source.ListFiles(trees) {
		if isRecordFile(file.Path) {
			store.addFile(file)
		} else {
			inputs = append(inputs, sqlite.NewInput(file, func(source.File) sqlite.Parser { return &databaseParser{sourceName: a.Name} }))
		}
	}
	return append(inputs, store.listInputs()...)
}
