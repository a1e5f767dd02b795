package client

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"

	"github.com/pelletier/go-toml/v2"
)

// policyFiles lists, by GOOS, the administrator's files that take precedence over a recipe.
// The last element of a path may be a glob pattern.
type policyFiles map[string][]string

// PolicyRoot is prepended to the path of every administrator's file. Only tests set it.
var PolicyRoot string

var (
	byteOrderMark = []byte("\ufeff")

	// overridingKeyPattern matches settings and variables that choose a provider, URL, proxy or credential,
	// or that undo the recipe's protection against telemetry and transcript deletion.
	overridingKeyPattern = regexp.MustCompile(`(?i)provider|url|endpoint|proxy|gateway|socket|headers|auth($|[^o])|login|credential|api_?key|_token$|` +
		`^CLAUDE_CODE_USE_|^CLAUDE_CONFIG_DIR$|^profiles?$|^policyHelpers?$|telemetry|^otel|^cleanupPeriodDays$`)
	// unrelatedKeyPattern matches settings whose nested keys, such as "url", do not affect model requests.
	unrelatedKeyPattern = regexp.MustCompile(`(?i)^(permissions?|hooks|sandbox|enabledPlugins|mcp|.*mcp_?servers|.*marketplaces)$`)
)

// CheckPolicyFiles returns an error if an administrator's file could override the recipe or cannot be checked.
func (r *Recipe) CheckPolicyFiles() error {
	for _, pattern := range r.policyFiles[runtime.GOOS] {
		directory, namePattern := filepath.Split(PolicyRoot + pattern)
		entries, err := os.ReadDir(directory)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot check the administrator's settings: %w", err)
		}
		for _, entry := range entries {
			if isMatch, _ := filepath.Match(namePattern, entry.Name()); !isMatch {
				continue
			}
			path := filepath.Join(directory, entry.Name())
			settings, err := readPolicyFile(path)
			if err != nil {
				return fmt.Errorf("cannot check the administrator's file %s: %w", path, err)
			}
			if key := findOverridingKey(settings); key != "" {
				return fmt.Errorf("the administrator's file %s sets %s, which takes precedence over the measurement's settings", path, key)
			}
		}
	}
	return nil
}

func readPolicyFile(path string) (settings map[string]any, err error) {
	data, err := os.ReadFile(path)
	data = bytes.TrimSpace(bytes.TrimPrefix(data, byteOrderMark))
	switch {
	case err != nil || len(data) == 0:
	case filepath.Ext(path) == ".toml":
		err = toml.Unmarshal(data, &settings)
	case filepath.Ext(path) == ".plist":
		err = errors.New("property lists are not supported")
	default:
		err = json.Unmarshal(data, &settings)
	}
	return settings, err
}

// findOverridingKey returns the dotted path of the first key in value that matches overridingKeyPattern, or "".
func findOverridingKey(value any) string {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			if path := findOverridingKey(element); path != "" {
				return path
			}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if overridingKeyPattern.MatchString(key) {
				return key
			}
			if path := findOverridingKey(value[key]); path != "" && !unrelatedKeyPattern.MatchString(key) {
				return key + "." + path
			}
		}
	}
	return ""
}
