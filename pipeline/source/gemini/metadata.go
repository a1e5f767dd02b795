package gemini

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
)

// metadata is a value that several logs share, and that is loaded from files on first use.
type metadata[T any] struct {
	files      []source.File
	totalBytes int64
	once       sync.Once
	value      T
}

func (m *metadata[T]) addFile(file source.File) {
	m.files, m.totalBytes = append(m.files, file), m.totalBytes+file.Size
}

func (m *metadata[T]) loadOnce(load func() T) T {
	m.once.Do(func() { m.value = load() })
	return m.value
}

type metadataCache[T any] map[string]*metadata[T]

func (c metadataCache[T]) getEntry(path string) *metadata[T] {
	if c[path] == nil {
		c[path] = &metadata[T]{}
	}
	return c[path]
}

// findWorkingDirectory returns the working directory of the logs in projectDir, which contain
// only its hash. It returns "" if neither metadata file exists, as with the oldest clients.
func findWorkingDirectory(projectDir string) (workingDir string) {
	if root := source.ReadSidecarFile(filepath.Join(projectDir, projectRootFile)); len(root) > 0 {
		return string(root)
	}
	var registry struct {
		DirNames map[string]string `json:"projects"` // by working directory
	}
	_ = source.Decode(source.ReadSidecarFile(filepath.Join(projectDir, "..", "..", "projects.json")), &registry)
	for candidate, dirName := range registry.DirNames {
		if base := filepath.Base(projectDir); base == dirName || base == fmt.Sprintf("%x", sha256.Sum256([]byte(candidate))) {
			workingDir = max(workingDir, candidate) // independent of the map's iteration order
		}
	}
	return workingDir
}

// agentTypes maps subagent ids to their types, which the caller logs when a subagent finishes.
type agentTypes map[string]string

func scanAgentTypes(ctx context.Context, callerFiles []source.File) agentTypes {
	types := agentTypes{}
	for _, file := range callerFiles {
		jsonl.ScanRelatedFile(ctx, file, types)
	}
	return types
}

func (types agentTypes) Parse(line *jsonl.Line, _ *source.Sink) error {
	var m message
	if !bytes.Contains(line.Bytes, []byte(`"agentId"`)) || source.Decode(line.Bytes, &m) != nil {
		return nil
	}
	for _, call := range m.ToolCalls {
		var args struct {
			AgentName string `json:"agent_name"`
		}
		if call.AgentID != "" && source.Decode(call.Args, &args) == nil {
			types[strings.Clone(call.AgentID)] = strings.Clone(args.AgentName)
		}
	}
	return nil
}
