// Package rtk reads the SQLite history of rtk, a filter of shell output.
//
// rtk prunes old rows and restarts its ids after a reset, so a row's key derives from
// its content and its ordinal among exact duplicates. Command lines, labels and error
// messages contain arguments, so only the program and a known subcommand are stored.
package rtk

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/sqlite"
)

// Name is the source's name.
const Name = "rtk"

// rtk writes the first of these; its documentation names the second.
const (
	historyFileName  = "history.db"
	trackingFileName = "tracking.db"
)

// Adapter implements source.Adapter.
type Adapter struct{}

// Describe implements source.Adapter.
func (Adapter) Describe() source.Descriptor {
	return source.Descriptor{Name: Name, Version: 3}
}

// ListRoots returns every candidate location, not only the one that rtk uses now,
// because rows can predate a setting.
func (Adapter) ListRoots(env source.Env) []source.Root {
	var roots []source.Root
	for _, path := range listConfiguredPaths(env) {
		roots = append(roots, source.Root{Path: path}, source.Root{Path: filepath.Join(filepath.Dir(path), trackingFileName)})
	}
	for _, dir := range append(env.ListDataDirs(), listSnapDataDirs(env)...) {
		roots = append(roots, source.Root{Path: filepath.Join(dir, "rtk"), Shallow: true})
	}
	return roots
}

func listConfiguredPaths(env source.Env) []string {
	var paths []string
	if path := env.Getenv("RTK_DB_PATH"); path != "" {
		paths = append(paths, env.ExpandHome(path))
	}
	for _, dir := range env.ListConfigDirs() {
		var config struct {
			Tracking struct {
				DatabasePath string `toml:"database_path"`
			} `toml:"tracking"`
		}
		data, err := os.ReadFile(filepath.Join(dir, "rtk", "config.toml"))
		if err != nil || toml.Unmarshal(data, &config) != nil || config.Tracking.DatabasePath == "" {
			continue // rtk then uses its default too
		}
		path := env.ExpandHome(config.Tracking.DatabasePath)
		if home, err := filepath.Abs(env.Home); !env.Isolated || source.IsWithin(path, env.Home) || err == nil && source.IsWithin(path, home) {
			paths = append(paths, path)
		}
	}
	return paths
}

// listSnapDataDirs returns the data directories of programs that run in a terminal installed as a snap.
func listSnapDataDirs(env source.Env) []string {
	matches, _ := fs.Glob(os.DirFS(env.Home), "snap/*/*/.local/share/rtk") // the pattern is valid
	var dirs []string
	for _, dir := range matches {
		if !strings.Contains(dir, "/current/") { // a symbolic link to a revision
			dirs = append(dirs, filepath.Dir(env.JoinHome(dir)))
		}
	}
	return dirs
}

func (Adapter) MatchesFileName(name string) bool {
	return name == historyFileName || name == trackingFileName
}

func (Adapter) ListInputs(trees []source.Tree) []source.Input {
	var inputs []source.Input
	for _, file := range source.ListFiles(trees) {
		if file.Size > 0 { // SQLite creates an empty file when it opens a missing one
			inputs = append(inputs, sqlite.NewInput(file, func(source.File) sqlite.Parser { return &parser{} }))
		}
	}
	return inputs
}
