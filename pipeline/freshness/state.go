// Package freshness tracks, from one ingest to the next, where each source's
// logs are and whether reading them still yields data.
package freshness

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/source"
)

// State is the lake's persisted record of its sources.
type State struct {
	Roots  []*Root  `json:"roots,omitempty"`
	Stalls []*Stall `json:"stalls,omitempty"` // at most one per source

	savedData []byte
}

// Root is a root that has contained logs, or that an environment variable has named.
type Root struct {
	Source  string `json:"source"`
	Path    string `json:"path"`
	Shallow bool   `json:"shallow,omitempty"`
	// IsRemembered is true if the root came from an environment variable. Ingest searches it even when the variable is unset.
	IsRemembered bool `json:"remembered,omitempty"`
	// NewestLogAt is the latest modification time that a log below the root has had. It is zero if there never was one.
	NewestLogAt  time.Time `json:"newest_log_at,omitzero"`
	ByteCount    int64     `json:"bytes,omitempty"` // the total size of those logs
	MissingSince time.Time `json:"missing_since,omitzero"`
	AlertedAt    time.Time `json:"alerted_at,omitzero"`
}

// Stall is a series of ingests that read new bytes of a source but found no data in them.
type Stall struct {
	Source           string    `json:"source"`
	StartedAt        time.Time `json:"started_at"`
	UpdatedAt        time.Time `json:"updated_at"`
	DayCount         int       `json:"days"` // the UTC days on which the logs grew
	ByteCount        int64     `json:"bytes"`
	SkippedLineCount int       `json:"skipped_lines"`
	AlertedAt        time.Time `json:"alerted_at,omitzero"`
}

// ErrInvalidState means that the saved state cannot be decoded.
var ErrInvalidState = errors.New("the lake's _state/sources.json is invalid")

// Load reads the state of l. With ErrInvalidState it also returns an empty state, whose Save replaces the invalid one.
func Load(l *lake.Lake) (*State, error) {
	data, err := l.ReadSourceState()
	if err != nil {
		return nil, err
	} else if data == nil {
		return &State{savedData: []byte("{}")}, nil
	}
	state := &State{savedData: data}
	if err := json.Unmarshal(data, state); err != nil || slices.Contains(state.Roots, nil) || slices.Contains(state.Stalls, nil) {
		return &State{}, ErrInvalidState
	}
	return state, nil
}

// Save writes the state to the lake if it has changed.
func (s *State) Save(w *lake.Writer) error {
	data, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return fmt.Errorf("encode the source state: %w", err)
	}
	if bytes.Equal(data, s.savedData) {
		return nil
	}
	return w.WriteSourceState(data)
}

// FindRoot returns the root of sourceName at path, or nil if it is unknown.
func (s *State) FindRoot(sourceName, path string) *Root {
	for _, root := range s.Roots {
		if root.Source == sourceName && root.Path == path {
			return root
		}
	}
	return nil
}

func (s *State) findOrAddRoot(sourceName string, root source.Root) *Root {
	known := s.FindRoot(sourceName, root.Path)
	if known == nil {
		known = &Root{Source: sourceName, Path: root.Path, Shallow: root.Shallow}
		s.Roots = append(s.Roots, known)
	}
	return known
}

// RememberRoot adds root to those that ListRememberedRoots returns.
func (s *State) RememberRoot(sourceName string, root source.Root) {
	s.findOrAddRoot(sourceName, root).IsRemembered = true
}

// ListRememberedRoots returns the roots of sourceName that came from environment variables.
func (s *State) ListRememberedRoots(sourceName string) []source.Root {
	var roots []source.Root
	for _, root := range s.Roots {
		if root.Source == sourceName && root.IsRemembered {
			roots = append(roots, source.Root{Path: root.Path, Shallow: root.Shallow})
		}
	}
	return roots
}

// ForgetRoots removes the remembered and missing roots of sourceName at or below path, and returns their paths.
func (s *State) ForgetRoots(sourceName, path string) (forgottenPaths []string) {
	s.Roots = slices.DeleteFunc(s.Roots, func(root *Root) bool {
		isMatch := root.Source == sourceName && source.IsWithin(root.Path, path) && (root.IsRemembered || !root.MissingSince.IsZero())
		if isMatch {
			forgottenPaths = append(forgottenPaths, root.Path)
		}
		return isMatch
	})
	return forgottenPaths
}
