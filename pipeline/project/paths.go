package project

import (
	"regexp"
	"strings"
)

// A logged path can come from any platform, so these functions accept both separators.
const separators = `/\`

func toSlash(path string) string { return strings.ReplaceAll(path, `\`, "/") }

// splitPath returns the parent and the last component of path. The parent of a top-level directory is "".
func splitPath(path string) (parent, name string) {
	index := strings.LastIndexAny(path, separators)
	return path[:max(0, index)], path[index+1:]
}

// GetName returns the last component of a project's path.
func GetName(path string) string {
	_, name := splitPath(path)
	return name
}

func isPath(text string) bool { return strings.ContainsAny(text, separators) }

func hasDrive(path string) bool { return len(path) > 1 && path[1] == ':' }

var homePattern = regexp.MustCompile(`^(?:(?:/var)?/home/[^/]+|/root|(?i:(?:[a-z]:|/mnt/[a-z])?/Users/[^/]+))(?:/|$)`)

// trimHome returns path without a leading home directory, and whether it had one.
func trimHome(path string) (relative string, isInHome bool) {
	prefix := homePattern.FindString(toSlash(path))
	return path[len(prefix):], prefix != ""
}

// isTopLevel reports whether path is a file system's root or a home directory. A repository
// there, such as one for dotfiles, does not contain the projects below it.
func isTopLevel(path string) bool {
	relative, _ := trimHome(strings.TrimRight(path, separators))
	return relative == "" || len(relative) == 2 && hasDrive(relative)
}

// normalizePath returns a key that is equal for the same location below the home directories of several machines.
func normalizePath(path string) string {
	if hasDrive(path) {
		path = strings.ToLower(path)
	}
	if relative, isInHome := trimHome(path); isInHome && relative != "" {
		path = "~/" + relative
	}
	return toSlash(path)
}

// parseWorktreePath returns the repository of a worktree at a conventional path, or "".
// The worktrees that agents keep in a central directory reveal only the repository's name.
func parseWorktreePath(path string, isKnownName func(string) bool) (root string) {
	container, name := splitPath(path)
	owner, containerName := splitPath(container)
	ownerParent, ownerName := splitPath(owner)
	switch central := GetName(ownerParent) + "/" + ownerName; {
	case central == ".codex/worktrees": // ID/REPOSITORY
		return name
	case central == ".cursor/worktrees", central == "conductor/workspaces", ownerName == ".claude-worktrees": // REPOSITORY/ID
		return containerName
	case containerName == "worktrees" && strings.HasPrefix(ownerName, "."): // REPOSITORY/.claude/worktrees/ID
		root = ownerParent
	case containerName == ".worktrees":
		root = owner
	case strings.HasSuffix(containerName, ".worktrees"):
		root = strings.TrimSuffix(container, ".worktrees")
	case strings.HasSuffix(containerName, "-worktrees"):
		// A directory such as git-worktrees holds those of several repositories.
		if stem := strings.TrimSuffix(containerName, "-worktrees"); stem != "" && (strings.HasPrefix(name, stem) || isKnownName(stem)) {
			root = strings.TrimSuffix(container, "-worktrees")
		}
	}
	if isTopLevel(root) {
		return ""
	}
	return root
}
