// Package vscode locates the data of Visual Studio Code and of the editors that are derived from it.
package vscode

import (
	"os"
	"path/filepath"

	"github.com/tokenlake/tokenlake/pipeline/source"
)

var editorNames = []string{"Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"}

// ListRoots returns the slash-separated subdirectories of each installed editor's User directory. If no
// editor is installed, it returns those of VS Code on Linux, so that a source always has a root to list.
func ListRoots(env source.Env, subdirectories ...string) []source.Root {
	var candidates []string
	for _, configDirectory := range env.ListConfigDirs() {
		for _, name := range editorNames {
			candidates = append(candidates, filepath.Join(configDirectory, name, "User"))
		}
	}
	var userDirectories []string
	for _, directory := range append(candidates, env.JoinHome(".vscode-server", "data", "User")) {
		if _, err := os.Stat(directory); !os.IsNotExist(err) {
			userDirectories = append(userDirectories, directory)
		}
	}
	if len(userDirectories) == 0 {
		userDirectories = candidates[:1]
	}
	var roots []source.Root
	for _, directory := range userDirectories {
		for _, subdirectory := range subdirectories {
			roots = append(roots, source.Root{Path: filepath.Join(directory, filepath.FromSlash(subdirectory))})
		}
	}
	return roots
}
