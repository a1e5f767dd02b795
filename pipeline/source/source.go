// Package source defines the Adapter interface, and what all adapters share:
// file discovery, JSON decoding and the Sink that validates rows. An adapter
// finds the files of one log format and converts their records to rows. It
// does not depend on Parquet, cursors or prices.
package source

import (
	"context"
	"time"
)

// Adapter reads one log format.
type Adapter interface {
	// Describe returns the source's name, parser version and capabilities.
	Describe() Descriptor
	// ListRoots returns the directories and files in which the format may be found.
	ListRoots(env Env) []Root
	// MatchesFileName reports whether a file with this base name is relevant.
	MatchesFileName(name string) bool
	// ListInputs returns the units of reading, given the matching files below
	// each root. It is called on every run, so it should not open files.
	ListInputs(trees []Tree) []Input
}

// Descriptor declares a source and what its logs contain. SQL reads the
// descriptors as the table source_capabilities, whose columns are the json tags.
type Descriptor struct {
	// Name is the source's name in flags and in the lake.
	Name string `json:"source"`
	// Version is incremented whenever the adapter would produce different rows
	// from the same input. Surviving files are then read again.
	Version int64 `json:"parser_version"`

	// HasModelCalls is true if the source logs model usage, as every agent does.
	HasModelCalls bool `json:"has_model_calls"`
	// HasEvents is true if prompts and tool calls are logged with their times.
	HasEvents bool `json:"has_events"`
	// HasTranscript is true if tool arguments, tool results and interruptions are logged too.
	HasTranscript bool `json:"has_transcript"`
	// HasFrameworkText is true if text that the client injects can be distinguished from prompts.
	HasFrameworkText bool `json:"has_framework_text"`
	// HasResponseTime is true if the timestamps show how long a response took.
	HasResponseTime bool `json:"has_response_time"`
	// LogsCallLast is true if a call's usage is logged after the results of its tool calls.
	LogsCallLast bool `json:"logs_call_last"`

	// Limitations is one sentence that tells users what the logs cannot show.
	Limitations string `json:"limitations"`
}

// Root is a directory or file to search.
type Root struct {
	Path    string
	Shallow bool // exclude subdirectories
}

// Tree is the result of searching a Root.
type Tree struct {
	Root
	Exists bool
	Files  []File // sorted by path
}

// File is a file's metadata at the time of discovery. A missing file has only a Path.
type File struct {
	Path    string
	Size    int64
	ModTime time.Time
}

// Input is one unit of reading. It is read when its file is new or has changed.
type Input struct {
	File
	// RelatedFiles are files whose changes also trigger a read, such as a
	// database's write-ahead log.
	RelatedFiles []File
	// DependencyKey encodes any other state that the rows depend on, such as a
	// sidecar file. When it changes, the checkpoint is discarded.
	DependencyKey string
	Read          ReadFunc
}

// ReadFunc adds the rows of file to out; adding a row twice is harmless.
//
// It returns a checkpoint, which it receives again when the file next changes
// and must validate before use. A nil checkpoint means reading from the start.
// Checkpoints are stored in the lake, so they must not contain conversation text.
type ReadFunc func(ctx context.Context, file File, checkpoint []byte, out *Sink) ([]byte, error)

// ListFiles returns the files of all trees.
func ListFiles(trees []Tree) []File {
	var files []File
	for _, tree := range trees {
		files = append(files, tree.Files...)
	}
	return files
}
