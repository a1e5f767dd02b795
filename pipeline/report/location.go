package report

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// LogLocation is where in the logs a record was read.
type LogLocation struct {
	File string `json:"file,omitempty"`
	Line *int64 `json:"line,omitempty"`
}

// NewLocationLabeler returns a function that formats a location relative to mainFile.
func NewLocationLabeler(mainFile string) func(LogLocation) string {
	return func(p LogLocation) string {
		file := p.File
		if strings.HasPrefix(file, filepath.Dir(mainFile)+string(filepath.Separator)) {
			file = filepath.Base(file)
		}
		if p.File == mainFile && p.Line != nil {
			return fmt.Sprintf("line %d", *p.Line)
		}
		return FormatFileLine(AbbreviateHome(file), p.Line)
	}
}

// AbbreviateHome replaces the home directory at the start of path with ~.
func AbbreviateHome(path string) string {
	home, _ := os.UserHomeDir() // without one, the path is unchanged
	if rest, ok := strings.CutPrefix(path, home+"/"); ok && home != "" {
		return "~/" + rest
	}
	return path
}

// FormatFileLine returns FILE:LINE, or only the file if line is nil.
func FormatFileLine(file string, line *int64) string {
	if line == nil {
		return file
	}
	return fmt.Sprintf("%s:%d", file, *line)
}
