package claude

import (
	"path/filepath"
	"slices"
	"strings"
)

// findProject returns the directory in which a session was started.
//
// A line's cwd follows the agent into subdirectories. The transcript's directory
// is named after the initial cwd, but that slug is lossy, so it is used only to
// select one of cwd's ancestors.
func findProject(cwd, transcriptPath string) string {
	pathElements := strings.Split(filepath.ToSlash(filepath.Dir(transcriptPath)), "/")
	dir, slug := cwd, slugify(cwd)
	for !slices.Contains(pathElements, slug) {
		end := strings.LastIndexAny(dir, `/\`) // the log may come from another platform
		if end <= 0 {
			return cwd
		}
		dir, slug = dir[:end], slug[:len(slug)-len(slugify(dir[end:]))]
	}
	return dir
}

func slugify(path string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, path)
}
