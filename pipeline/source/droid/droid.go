// Package droid reads the sessions of Factory's Droid.
//
// A transcript has no usage. The settings file beside it has the session's running total and no
// time, so each value that a run sees is stored as a client total at the transcript's last message.
package droid

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/schema"
)

// settingsSuffix follows a session id. The file settings.json itself holds API keys.
const settingsSuffix = ".settings.json"

// Adapter implements source.Adapter.
type Adapter struct{}

func (Adapter) Describe() source.Descriptor {
	return source.Descriptor{
		Name: "droid", Version: 1,
		HasModelCalls: true, HasEvents: true, HasTranscript: true, HasFrameworkText: true,
		Limitations: "Only a running total per session is logged, so single calls are unknown, and its growth between two ingests is assigned to the last day and model.",
	}
}

func (Adapter) ListRoots(env source.Env) []source.Root {
	return []source.Root{
		{Path: filepath.Join(env.ResolvePath("FACTORY_HOME_OVERRIDE"), ".factory", "sessions")},
		{Path: env.JoinHome(".factory", "sessions")},
	}
}

func (Adapter) MatchesFileName(name string) bool {
	return source.IsJSONL(name) || strings.HasSuffix(name, settingsSuffix)
}

// ListInputs returns an input per transcript, and per settings file that has no transcript.
func (Adapter) ListInputs(trees []source.Tree) []source.Input {
	files := source.ListFiles(trees)
	settingsFiles, hasTranscript := map[string]source.File{}, map[string]bool{}
	for _, file := range files {
		if strings.HasSuffix(file.Path, settingsSuffix) {
			settingsFiles[trimExtensions(file.Path)] = file
		} else {
			hasTranscript[trimExtensions(file.Path)] = true
		}
	}
	var inputs []source.Input
	for _, file := range files {
		stem := trimExtensions(file.Path)
		s := session{id: filepath.Base(stem), settings: settingsFiles[stem]}
		if file.Path != s.settings.Path || !hasTranscript[stem] {
			inputs = append(inputs, source.Input{File: file, RelatedFiles: []source.File{s.settings}, Read: s.readFiles})
		}
	}
	return inputs
}

func trimExtensions(path string) string {
	return strings.TrimSuffix(strings.TrimSuffix(source.TrimCompressionSuffix(path), ".jsonl"), settingsSuffix)
}

type session struct {
	id       string
	settings source.File // the zero value if there is none
}

// readFiles reads the settings first, so that the transcript is at least as recent as the total.
func (s session) readFiles(ctx context.Context, file source.File, checkpoint []byte, out *source.Sink) (next []byte, err error) {
	var settingsJSON []byte
	if s.settings.Path != "" {
		if settingsJSON, err = source.ReadFile(ctx, s.settings, out); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	p := &parser{sessionID: s.id}
	if file.Path != s.settings.Path {
		read := jsonl.NewReader(func(source.File) jsonl.Parser { p = &parser{sessionID: s.id}; return p })
		if next, err = read(ctx, file, checkpoint, out); err != nil {
			return nil, err
		}
	}
	if len(settingsJSON) > 0 {
		out.File, out.Line = s.settings.Path, 0
		at := cmp.Or(p.LastOwnMessageAt, schema.NewTime(s.settings.ModTime))
		if err := addTotal(settingsJSON, p.LastModel, p.newAttribution(at), out); err != nil {
			out.Skip(err)
		}
	}
	return next, nil
}

// customModelPattern matches the alias of a model on the user's own key.
var customModelPattern = regexp.MustCompile(`^custom:(.+?)(?:-\d+)?$`)

// addTotal ignores factoryCredits, which is non-zero even on the user's own key,
// and inclusiveTokenUsage, which repeats the totals of subagents' sessions. lastModel
// takes precedence over the selected model, which may never have been used.
func addTotal(settingsJSON []byte, lastModel string, attribution schema.Attribution, out *source.Sink) error {
	var settings struct {
		Model       string     `json:"model"`
		RouterModel source.Raw `json:"effectiveFactoryRouterModel"`
		Usage       struct {
			Input      source.Count `json:"inputTokens"`
			Output     source.Count `json:"outputTokens"` // includes thinkingTokens
			CacheWrite source.Count `json:"cacheCreationTokens"`
			CacheRead  source.Count `json:"cacheReadTokens"`
		} `json:"tokenUsage"`
	}
	if err := source.Decode(settingsJSON, &settings); err != nil {
		return err
	}
	model := cmp.Or(lastModel, settings.Model)
	if model == "auto" {
		model = cmp.Or(settings.RouterModel.Text(), model)
	}
	attribution.IsCopy = false // a fork's total starts at zero
	usage := settings.Usage
	total := &schema.ClientTotal{
		Attribution: attribution, Model: customModelPattern.ReplaceAllString(model, "$1"), CoversAllModels: true,
		InputTokens: usage.Input.Int(), CacheReadTokens: usage.CacheRead.Int(),
		CacheWriteUnknownTokens: usage.CacheWrite.Int(), OutputTokens: usage.Output.Int(),
	}
	total.SnapshotTokens = total.InputTokens + total.CacheReadTokens + total.CacheWriteUnknownTokens + total.OutputTokens
	total.ID = schema.NewID("droid-total", attribution.SessionID, schema.FormatInt(total.SnapshotTokens))
	if total.SnapshotTokens > 0 {
		out.Add(total)
	}
	return nil
}
