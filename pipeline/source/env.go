package source

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/tokenlake/tokenlake/internal/tilde"
)

// Env is a home directory, and the environment variables that can relocate an agent's files.
type Env struct {
	Home string
	// Isolated hides the environment variables, so that nothing outside Home is read.
	Isolated bool
	// IgnoreVariables hides only the environment variables. Comparing the roots with and
	// without it reveals those that came from a variable, so adapters must use Getenv.
	IgnoreVariables bool
}

// Getenv returns the trimmed value of an environment variable, or "" if variables are hidden.
func (e Env) Getenv(name string) string {
	if e.Isolated || e.IgnoreVariables {
		return ""
	}
	return strings.TrimSpace(os.Getenv(name))
}

// JoinHome joins path elements to the home directory.
func (e Env) JoinHome(elem ...string) string { return filepath.Join(e.Home, filepath.Join(elem...)) }

// ExpandHome replaces a leading ~ in path with the home directory.
func (e Env) ExpandHome(path string) string { return tilde.Expand(path, e.Home) }

// ResolvePath returns the path in the environment variable, or JoinHome(fallback...) if it is unset.
func (e Env) ResolvePath(variable string, fallback ...string) string {
	return cmp.Or(e.ExpandHome(e.Getenv(variable)), e.JoinHome(fallback...))
}

// ResolveConfiguredPath expands a path from an agent's settings file. It rejects a
// relative path, whose base is unknown, and if e is isolated a path outside Home.
func (e Env) ResolveConfiguredPath(path string) (resolved string, ok bool) {
	resolved = filepath.Clean(e.ExpandHome(path))
	return resolved, filepath.IsAbs(resolved) && (!e.Isolated || IsWithin(resolved, e.Home))
}

// ListConfigDirs returns the application configuration directories of Linux, macOS and Windows.
// All three are searched on every platform, because a home directory may be a copy from another one.
func (e Env) ListConfigDirs() []string {
	return []string{
		e.ResolvePath("XDG_CONFIG_HOME", ".config"),
		e.JoinHome("Library", "Application Support"),
		e.ResolvePath("APPDATA", "AppData", "Roaming"),
	}
}

// ListDataDirs is ListConfigDirs for application data.
func (e Env) ListDataDirs() []string {
	return []string{
		e.ResolvePath("XDG_DATA_HOME", ".local", "share"),
		e.JoinHome("Library", "Application Support"),
		e.ResolvePath("LOCALAPPDATA", "AppData", "Local"),
	}
}
