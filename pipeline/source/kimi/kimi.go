// Package kimi reads the wire logs of Kimi CLI and of its successor, Kimi Code. Below sessions/, they are:
//
//	<MD5 of the project>/<session>/wire.jsonl                    Kimi CLI
//	<MD5 of the project>/<session>/subagents/<agent>/wire.jsonl  its subagents
//	<workspace>/<session>/agents/<agent>/wire.jsonl              Kimi Code
//
// In both, a fork copies its parent's lines unchanged, so keys are derived from the lines alone.
package kimi

import (
	"bytes"
	"context"
	"crypto/md5" //nolint:gosec // the client names directories with it
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/schema"
)

// Adapter implements source.Adapter.
type Adapter struct{}

func (Adapter) Describe() source.Descriptor {
	return source.Descriptor{
		Name: "kimi", Version: 1,
		HasModelCalls: true, HasEvents: true, HasTranscript: true, HasResponseTime: true,
		Limitations: "The former Kimi CLI logs neither the model, so its calls have no price, nor compaction calls; Kimi Code logs both.",
	}
}

func (Adapter) ListRoots(env source.Env) []source.Root {
	var roots []source.Root
	for _, dir := range []string{
		env.ResolvePath("KIMI_SHARE_DIR", ".kimi"), env.JoinHome(".kimi"),
		env.ResolvePath("KIMI_CODE_HOME", ".kimi-code"), env.JoinHome(".kimi-code"),
	} {
		roots = append(roots, source.Root{Path: filepath.Join(dir, "sessions")})
	}
	return roots
}

func (Adapter) MatchesFileName(name string) bool {
	return source.TrimCompressionSuffix(name) == "wire.jsonl"
}

// ListInputs opens kimi.json, once per root. It changes with every session, so it cannot be a related file of them all.
func (Adapter) ListInputs(trees []source.Tree) []source.Input {
	var inputs []source.Input
	projectsByRoot := map[string]map[string]string{}
	for _, file := range source.ListFiles(trees) {
		dir := filepath.Dir(file.Path)
		log, layout := wireLog{sessionDir: dir}, filepath.Base(filepath.Dir(dir))
		if layout == "agents" || layout == "subagents" {
			log.sessionDir, log.agentID = filepath.Dir(filepath.Dir(dir)), filepath.Base(dir)
		}
		input := source.Input{File: file}
		if layout == "agents" {
			input.RelatedFiles, input.Read = []source.File{source.StatFile(log.getStatePath())}, log.readCodeLog
		} else {
			projectDir := filepath.Dir(log.sessionDir)
			root := filepath.Dir(filepath.Dir(projectDir))
			if projectsByRoot[root] == nil {
				projectsByRoot[root] = readProjects(root)
			}
			name := filepath.Base(projectDir) // that of a remote project has a prefix
			log.project = projectsByRoot[root][name[strings.LastIndex(name, "_")+1:]]
			input.DependencyKey, input.Read = log.project, jsonl.NewReader(log.newCLIParser)
		}
		inputs = append(inputs, input)
	}
	return inputs
}

// readProjects returns the project directories that Kimi CLI knows, by their MD5.
func readProjects(root string) map[string]string {
	var metadata struct {
		WorkDirs []struct {
			Path string `json:"path"`
		} `json:"work_dirs"`
	}
	_ = source.Decode(source.ReadSidecarFile(filepath.Join(root, "kimi.json")), &metadata) // rows are valid without a project
	projects := map[string]string{}
	for _, dir := range metadata.WorkDirs {
		projects[fmt.Sprintf("%x", md5.Sum([]byte(dir.Path)))] = dir.Path //nolint:gosec // not used for security
	}
	return projects
}

// wireLog holds the attributes that are parsed from a log's path.
type wireLog struct {
	sessionDir, agentID string
	project             string // in Kimi CLI
}

func (l wireLog) getStatePath() string { return filepath.Join(l.sessionDir, "state.json") }

func (l wireLog) newAttribution() schema.Attribution {
	attribution := schema.Attribution{SessionID: filepath.Base(l.sessionDir), Scope: schema.ScopeMain, Project: l.project}
	if l.agentID != "" && l.agentID != "main" {
		attribution.Scope, attribution.AgentID = schema.ScopeSubagent, l.agentID
	}
	return attribution
}

func (l wireLog) newCLIParser(file source.File) jsonl.Parser {
	attribution := l.newAttribution()
	if attribution.Scope == schema.ScopeSubagent {
		var metadata struct {
			Type string `json:"subagent_type"`
		}
		_ = source.Decode(source.ReadSidecarFile(filepath.Join(filepath.Dir(file.Path), "meta.json")), &metadata) // the type is optional
		attribution.AgentType = metadata.Type
	}
	return &cliParser{attribution: attribution}
}

// readCodeLog prefixes the checkpoint with a digest of what the rows take from state.json. That
// file changes with every prompt, but the log is parsed again only if the digest changes.
func (l wireLog) readCodeLog(ctx context.Context, file source.File, checkpoint []byte, out *source.Sink) ([]byte, error) {
	attribution := l.newAttribution()
	applySessionState(source.ReadSidecarFile(l.getStatePath()), &attribution)
	digest := schema.NewID(attribution.Project, attribution.ParentSessionID, schema.FormatInt(int64(attribution.LogStartedAt)))
	checkpoint, isCurrent := bytes.CutPrefix(checkpoint, digest[:])
	if !isCurrent {
		checkpoint = nil
	}
	read := jsonl.NewReader(func(source.File) jsonl.Parser { return &codeParser{attribution: attribution} })
	checkpoint, err := read(ctx, file, checkpoint, out)
	if checkpoint == nil {
		return nil, err
	}
	return append(digest[:], checkpoint...), err
}
