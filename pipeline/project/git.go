package project

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// Repository is the Git metadata of a directory.
type Repository struct {
	Root         string   // the main working tree, or the path of a bare repository without .git
	Remote       string   // normalized; "" if there is none
	WorkingTrees []string // the directory's own, and the linked ones that Git has not pruned
}

// ReadRepository returns the repository that contains directory, or nil if the directory does not exist on this
// machine or is in none. It only reads files: running git could execute commands from the repository's configuration.
func ReadRepository(directory string) *Repository {
	// Accessing a UNC path would connect to the host that a log names.
	if !filepath.IsAbs(directory) || strings.HasPrefix(toSlash(directory), "//") {
		return nil
	}
	if _, err := os.Stat(directory); err != nil {
		return nil
	}
	home, _ := os.UserHomeDir() // isTopLevel recognizes the usual ones without it
	for tree := filepath.Clean(directory); tree != home && !isTopLevel(tree); tree = filepath.Dir(tree) {
		gitDirectory := filepath.Join(tree, ".git")
		if target, isLink := strings.CutPrefix(readText(gitDirectory), "gitdir: "); isLink {
			return readMetadata(tree, resolvePath(tree, target))
		}
		if readText(filepath.Join(gitDirectory, "HEAD")) != "" {
			return readMetadata(tree, gitDirectory)
		}
	}
	return nil
}

func readMetadata(tree, gitDirectory string) *Repository {
	r := &Repository{Root: tree, WorkingTrees: []string{tree}}
	if parent := filepath.Dir(gitDirectory); filepath.Base(parent) == "worktrees" { // COMMON/worktrees/NAME
		gitDirectory = filepath.Dir(parent)
		r.Root = strings.TrimSuffix(gitDirectory, ".git")
		if strings.HasPrefix(filepath.Base(gitDirectory), ".") { // .git, or .bare beside the working trees
			r.Root = filepath.Dir(gitDirectory)
		}
	}
	r.Remote = parseRemote(readText(filepath.Join(gitDirectory, "config")))
	entries, _ := os.ReadDir(filepath.Join(gitDirectory, "worktrees")) // most repositories have none
	for _, entry := range entries {
		entryDirectory := filepath.Join(gitDirectory, "worktrees", entry.Name())
		if link := readText(filepath.Join(entryDirectory, "gitdir")); link != "" {
			r.WorkingTrees = append(r.WorkingTrees, filepath.Dir(resolvePath(entryDirectory, link)))
		}
	}
	return r
}

var remotePattern = regexp.MustCompile(`(?im)^\s*\[remote\s+"(.*)"\][^\[]*?^\s*url\s*=\s*"?([^"\s]+)`)

// parseRemote returns the remote named origin in a Git configuration, or else the first one.
func parseRemote(gitConfig string) string {
	var url string
	for _, match := range remotePattern.FindAllStringSubmatch(gitConfig, -1) {
		if url == "" || match[1] == "origin" {
			url = match[2]
		}
	}
	return schema.NormalizeRemote(url)
}

func readText(path string) string { return strings.TrimSpace(string(source.ReadSidecarFile(path))) }

func resolvePath(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}
