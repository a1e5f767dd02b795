// Package tilde expands a leading ~ in paths that no shell has expanded, such as those in a config file or after an equals sign.
package tilde

import (
	"os"
	"path/filepath"
	"strings"
)

// Expand replaces a leading ~ with home. It returns path unchanged if it begins with ~name, or if home is empty.
func Expand(path, home string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && home != "" && (rest == "" || os.IsPathSeparator(rest[0])) {
		return filepath.Join(home, rest)
	}
	return path
}
