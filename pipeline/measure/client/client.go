// Package client launches each coding client so that it sends its requests only to a sink.
package client

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	// Prompt is the user message of every measurement.
	Prompt = "Reply with exactly: DONE"
	// RealConfigVariant labels a measurement that includes the user's own configuration.
	RealConfigVariant = "real config"

	placeholderKey    = "sink-placeholder-key"
	workDirectoryName = "work"
)

// Recipe describes one client.
type Recipe struct {
	Name string // the harness name, which is also the executable's
	// UnmeasurableReason is set for a client that cannot be launched against a sink.
	UnmeasurableReason string
	// Spawner is nil for a client without subagents.
	Spawner *Spawner

	isolatedVariant    string
	supportsRealConfig bool
	policyFiles        policyFiles
	configure          func(Trial) launch
}

// Trial holds the parameters of one launch.
type Trial struct {
	Executable string
	SinkURL    string
	// Directory is an empty temporary directory that the caller deletes. Its name is unique and matches [A-Za-z0-9-]+.
	Directory string
	// SessionID is a new UUID.
	SessionID string
	// UserHome replaces the user's home directory if it is not empty.
	UserHome string
	// UseRealConfig loads the user's configuration instead of an empty one.
	UseRealConfig bool
	// LoadAllTools turns off loading tool schemas on demand.
	LoadAllTools bool
}

// launch is the client-specific part of a command.
type launch struct {
	args  []string
	env   environment
	files map[string]string // content by path relative to the temporary home
	// cleanup deletes what the client left outside Trial.Directory. It may be nil.
	cleanup func() error
}

// UsesRealConfig reports whether a measurement of r loads the user's configuration.
func (r *Recipe) UsesRealConfig(isolate bool) bool { return r.supportsRealConfig && !isolate }

// Variant returns the label of the configuration that is measured.
func (r *Recipe) Variant(isolate bool) string {
	if r.UsesRealConfig(isolate) {
		return RealConfigVariant
	}
	return r.isolatedVariant
}

// Prepare writes the client's configuration and returns its command.
// The caller runs cleanup after the last process of the command has exited.
func (r *Recipe) Prepare(t Trial) (cmd *exec.Cmd, cleanup func() error, err error) {
	l := r.configure(t)
	if l.cleanup == nil {
		l.cleanup = func() error { return nil }
	}
	cmd, err = l.newCommand(t)
	return cmd, l.cleanup, err
}

// PrepareVersionCommand returns a command that prints the client's version. Some clients write files even for that.
func PrepareVersionCommand(t Trial) (*exec.Cmd, error) {
	t.UseRealConfig = false
	return launch{args: []string{"--version"}}.newCommand(t)
}

func (l launch) newCommand(t Trial) (*exec.Cmd, error) {
	cmd := exec.Command(t.Executable, l.args...)
	cmd.Dir = filepath.Join(t.Directory, workDirectoryName)
	for _, directory := range []string{cmd.Dir, t.temporaryHome(), t.scratchDirectory()} {
		if err := os.Mkdir(directory, 0o700); err != nil {
			return nil, err
		}
	}
	for name, content := range l.files {
		path := filepath.Join(t.temporaryHome(), name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return nil, err
		}
	}
	env := t.newBaseEnvironment()
	maps.Copy(env, l.env)
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd, nil
}

func (t Trial) temporaryHome() string    { return filepath.Join(t.Directory, "home") }
func (t Trial) scratchDirectory() string { return filepath.Join(t.Directory, "tmp") }

type environment map[string]string

var (
	// inheritedVariablePattern matches the only variables that an isolated client inherits.
	inheritedVariablePattern = regexp.MustCompile(`(?i)^(PATH|SHELL|LANG|LANGUAGE|LC_\w+|PATHEXT|COMSPEC|SYSTEMROOT|SYSTEMDRIVE|WINDIR)$`)
	// homeOverridePattern matches the variables that would point a client outside Trial.UserHome.
	homeOverridePattern = regexp.MustCompile(`(?i)^(CLAUDE_CONFIG_DIR|XDG_\w+_HOME|HOME|USERPROFILE)$`)
)

func (t Trial) newBaseEnvironment() environment {
	env, home := environment{}, t.UserHome
	if !t.UseRealConfig {
		env, home = newProxyEnvironment(t.SinkURL), t.temporaryHome()
		for _, name := range []string{"TMPDIR", "TEMP", "TMP", "APPDATA", "LOCALAPPDATA"} {
			env[name] = t.scratchDirectory()
		}
	}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		isUserVariable := t.UseRealConfig && (home == "" || !homeOverridePattern.MatchString(name)) && !proxyVariablePattern.MatchString(name)
		if isUserVariable || inheritedVariablePattern.MatchString(name) {
			env[name] = value
		}
	}
	if home != "" {
		env["HOME"], env["USERPROFILE"] = home, home
	}
	return env
}

var proxyVariablePattern = regexp.MustCompile(`(?i)^(HTTPS?|ALL|NO)_PROXY$`)

// newProxyEnvironment sends every request for another host to proxyURL, or to no proxy if that is empty.
func newProxyEnvironment(proxyURL string) environment {
	env := environment{}
	for name, value := range (environment{"HTTP_PROXY": proxyURL, "HTTPS_PROXY": proxyURL, "ALL_PROXY": proxyURL, "NO_PROXY": "127.0.0.1,localhost,::1"}) {
		env[name], env[strings.ToLower(name)] = value, value
	}
	return env
}

// formatJSON is fmt.Sprintf with each value encoded as JSON.
func formatJSON(format string, values ...any) string {
	encoded := make([]any, len(values))
	for index, value := range values {
		encoded[index], _ = json.Marshal(value) // the values are strings and maps of strings
	}
	return fmt.Sprintf(format, encoded...)
}
