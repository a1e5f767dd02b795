// Package caveman reads the state files of caveman, a Claude Code plugin that
// asks the model for terse replies.
//
// The mode is recorded in a change log and in flag files. Each change overwrites
// a flag, and turning caveman off deletes it, so a flag's modification time and
// its absence are both stored.
package caveman

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/claude"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
)

// Name is the source's name.
const Name = "caveman"

const (
	statePrefix       = ".caveman-"
	flagFileName      = ".caveman-active"
	logFileName       = ".caveman-mode-log.jsonl"
	historyFileName   = ".caveman-history.jsonl"
	sessionsDirName   = ".caveman-sessions"
	sessionFlagSuffix = ".mode"
)

// Adapter implements source.Adapter.
type Adapter struct{}

func (Adapter) Describe() source.Descriptor {
	return source.Descriptor{Name: Name, Version: 1}
}

func (Adapter) ListRoots(env source.Env) []source.Root {
	var roots []source.Root
	addRoot := func(elem ...string) { roots = append(roots, source.Root{Path: filepath.Join(elem...), Shallow: true}) }
	dirs := claude.ListConfigDirs(env)
	for _, dir := range dirs {
		addRoot(dir, sessionsDirName)
	}
	// Like caveman, look for a project's memory files in the working directory.
	if workingDir, err := os.Getwd(); err == nil && (!env.Isolated || source.IsWithin(workingDir, env.Home)) {
		dirs = append(dirs, workingDir)
	}
	for _, dir := range dirs {
		addRoot(dir)
		for _, dataDir := range env.ListDataDirs() {
			for _, name := range listBackupDirNames(dir) {
				addRoot(dataDir, backupsPath, name)
			}
		}
	}
	return roots
}

func (Adapter) MatchesFileName(name string) bool {
	return strings.HasPrefix(name, statePrefix) || strings.HasSuffix(name, sessionFlagSuffix) || strings.HasSuffix(name, ".md")
}

// IsAdapterFile reports whether only caveman can have written the file. It implements source.SharedDirectoryAdapter.
func (Adapter) IsAdapterFile(path string) bool {
	return strings.HasPrefix(filepath.Base(path), statePrefix) || isSessionFlag(path)
}

func (a Adapter) ListInputs(trees []source.Tree) []source.Input {
	files := source.ListFiles(trees)
	var inputs []source.Input
	var stateFiles []source.File
	for _, file := range files {
		if a.IsAdapterFile(file.Path) {
			stateFiles = append(stateFiles, file)
		}
		if read := selectReader(file.Path); read != nil {
			inputs = append(inputs, source.Input{File: file, Read: skipSymlink(read)})
		}
	}
	for _, dir := range listStateDirs(trees) {
		flag := source.File{Path: filepath.Join(dir, flagFileName)}
		if slices.ContainsFunc(stateFiles, func(f source.File) bool { return f.Path == flag.Path }) {
			continue
		}
		// If these files change, the flag may have been created and deleted since the previous run, so its absence is recorded again.
		relatedFiles := slices.DeleteFunc(slices.Clone(stateFiles), func(f source.File) bool { return !source.IsWithin(f.Path, dir) })
		inputs = append(inputs, source.Input{File: flag, RelatedFiles: relatedFiles, Read: newMissingFlagReader(len(relatedFiles) > 0)})
	}
	// Without a state file, an X.original.md is not evidence of caveman.
	if len(stateFiles) > 0 {
		inputs = append(inputs, listMemoryInputs(files)...)
	}
	return inputs
}

func selectReader(path string) source.ReadFunc {
	switch name := filepath.Base(path); {
	case name == flagFileName:
		return readFlag
	case name == logFileName:
		return jsonl.NewReader(func(source.File) jsonl.Parser { return &modeLogParser{} })
	case name == historyFileName:
		return jsonl.NewReader(func(source.File) jsonl.Parser { return &historyParser{} })
	case isSessionFlag(path):
		return readSessionFlag
	}
	return nil
}

func isSessionFlag(path string) bool {
	return strings.HasSuffix(path, sessionFlagSuffix) && filepath.Base(filepath.Dir(path)) == sessionsDirName
}

// listStateDirs returns the directories that can contain the flag: Claude Code's, and those given with --path.
func listStateDirs(trees []source.Tree) []string {
	var dirs []string
	for _, tree := range trees {
		if filepath.Base(tree.Path) == sessionsDirName {
			dirs = append(dirs, filepath.Dir(tree.Path))
		} else if !tree.Shallow && !isSingleFile(tree) {
			dirs = append(dirs, tree.Path)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

func isSingleFile(tree source.Tree) bool {
	return len(tree.Files) == 1 && tree.Files[0].Path == tree.Path
}

// skipSymlink wraps read so that it skips a symbolic link, which caveman neither writes nor reads.
func skipSymlink(read source.ReadFunc) source.ReadFunc {
	return func(ctx context.Context, file source.File, checkpoint []byte, out *source.Sink) ([]byte, error) {
		info, err := os.Lstat(file.Path)
		if err != nil || !info.Mode().IsRegular() {
			return checkpoint, err
		}
		return read(ctx, file, checkpoint, out)
	}
}
