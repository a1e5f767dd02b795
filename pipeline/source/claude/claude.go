// Package claude reads Claude Code's transcripts and Claude Desktop's usage ledger.
//
// A response is logged once per content block, and again by every fork, so its
// key is derived from its message id and prompt size. response.go has the rules
// for gateways that reuse ids or revise the prompt size. The request id is not
// part of the key, because gateways omit it and replays change it.
package claude

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
)

// Name is the source's name.
const Name = "claude"

const (
	// metadataSuffix ends the name of the sidecar file that has a subagent's type.
	metadataSuffix = ".meta.json"
	// desktopDirectory contains Claude Desktop's transcripts and ledger, and unrelated JSON Lines files.
	desktopDirectory = "local-agent-mode-sessions"
	ledgerDirectory  = "usage-ledger"
	ledgerSuffix     = ".ndjson"
)

// Adapter implements source.Adapter.
type Adapter struct{}

func (Adapter) Describe() source.Descriptor {
	return source.Descriptor{
		Name: Name, Version: 3,
		HasModelCalls: true, HasEvents: true, HasTranscript: true, HasFrameworkText: true, HasResponseTime: true,
		Limitations: "Most compaction, title and suggestion calls appear only in the client's totals, which older clients do not log.",
	}
}

// ListConfigDirs returns the directories in which Claude Code stores its state.
// The defaults are always included, because logs may predate a setting.
func ListConfigDirs(env source.Env) []string {
	var dirs []string
	for dir := range strings.SplitSeq(env.Getenv("CLAUDE_CONFIG_DIR"), ",") {
		if dir = strings.TrimSpace(dir); dir != "" {
			dirs = append(dirs, env.ExpandHome(dir))
		}
	}
	// Only this key is decoded, because the file can contain credentials.
	var settings struct {
		Env struct {
			ConfigDir string `json:"CLAUDE_CONFIG_DIR"`
		} `json:"env"`
	}
	_ = source.Decode(source.ReadSidecarFile(env.JoinHome(".claude", "settings.json")), &settings) // the file is optional
	if dir, ok := env.ResolveConfiguredPath(settings.Env.ConfigDir); ok {
		dirs = append(dirs, dir)
	}
	return append(dirs, env.JoinHome(".claude"), filepath.Join(env.ResolvePath("XDG_CONFIG_HOME", ".config"), "claude"))
}

func (Adapter) ListRoots(env source.Env) []source.Root {
	var roots []source.Root
	xcodeDir := env.JoinHome("Library", "Developer", "Xcode", "CodingAssistant", "ClaudeAgentConfig")
	for _, dir := range append(ListConfigDirs(env), xcodeDir) {
		roots = append(roots, source.Root{Path: filepath.Join(dir, "projects")})
	}
	for _, dir := range listDesktopDirs(env) {
		roots = append(roots, source.Root{Path: filepath.Join(dir, desktopDirectory)})
	}
	return roots
}

// listDesktopDirs returns Claude Desktop's data directories. It uses Claude-3p with a third-party provider.
func listDesktopDirs(env source.Env) []string {
	var dirs []string
	for _, dir := range env.ListConfigDirs() {
		dirs = append(dirs, filepath.Join(dir, "Claude"), filepath.Join(dir, "Claude-3p"))
	}
	localAppData := env.ResolvePath("LOCALAPPDATA", "AppData", "Local")
	packages, _ := fs.Glob(os.DirFS(localAppData), "Packages/Claude_*/LocalCache/Roaming/Claude*") // the pattern is valid
	for _, dir := range append(packages, "Claude-3p") {
		dirs = append(dirs, filepath.Join(localAppData, filepath.FromSlash(dir)))
	}
	return dirs
}

func (Adapter) MatchesFileName(name string) bool {
	return source.IsJSONL(name) || isLedgerName(name) || strings.HasSuffix(name, metadataSuffix)
}

func isLedgerName(name string) bool {
	return strings.HasSuffix(source.TrimCompressionSuffix(name), ledgerSuffix)
}

func (Adapter) ListInputs(trees []source.Tree) []source.Input {
	var inputs []source.Input
	for _, tree := range trees {
		hasMetadata := map[string]bool{}
		for _, file := range tree.Files {
			if stem, ok := strings.CutSuffix(file.Path, metadataSuffix); ok && file.Size > 0 {
				hasMetadata[stem] = true
			}
		}
		isDesktop := filepath.Base(tree.Path) == desktopDirectory
		for _, file := range tree.Files {
			input := source.Input{File: file, Read: readTranscript}
			switch {
			case isLedgerName(file.Path) && filepath.Base(filepath.Dir(file.Path)) == ledgerDirectory:
				input.Read = readLedger
			case file.Path == tree.Path && !strings.HasSuffix(file.Path, metadataSuffix): // a file that the user named
			case !source.IsJSONL(file.Path), isDesktop && !strings.Contains(filepath.ToSlash(file.Path[len(tree.Path):]), "/projects/"):
				continue
			case hasMetadata[trimTranscriptSuffix(file.Path)]:
				input.DependencyKey = metadataSuffix
			}
			inputs = append(inputs, input)
		}
	}
	return inputs
}

// readTranscript reads a transcript, and reads it again from its start if a
// message id proves to be reused, because that changes the keys of earlier lines.
func readTranscript(ctx context.Context, file source.File, checkpoint []byte, out *source.Sink) ([]byte, error) {
	var p *parser
	var reusedIDs []string
	read := jsonl.NewReader(func(file source.File) jsonl.Parser {
		p = newParser(ctx, file, reusedIDs)
		return p
	})
	checkpoint, err := read(ctx, file, checkpoint, out)
	if err != nil || !p.Responses.hasNewReusedID {
		return checkpoint, err
	}
	reusedIDs = p.Responses.ReusedIDs
	return read(ctx, file, nil, out)
}

func trimTranscriptSuffix(path string) string {
	return strings.TrimSuffix(source.TrimCompressionSuffix(path), ".jsonl")
}

// readAgentType returns the type of the subagent that wrote transcriptPath, or "".
func readAgentType(transcriptPath string) string {
	var metadata struct {
		AgentType string `json:"agentType"`
	}
	_ = source.Decode(source.ReadSidecarFile(trimTranscriptSuffix(transcriptPath)+metadataSuffix), &metadata) // older clients write no such file
	return metadata.AgentType
}
