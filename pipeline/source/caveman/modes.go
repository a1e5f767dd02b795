package caveman

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/schema"
)

// modeOff is the stored value for null, "off" and "none".
const modeOff = "none"

// Only these names are stored, so no other text can reach the lake as a mode.
var activeModes = []string{
	"lite", "full", "ultra", "wenyan", "wenyan-lite", "wenyan-full", "wenyan-ultra",
	"commit", "review", "compress", "caveman", "ultracave", "megacave",
}

// parseMode returns the mode of this name, or "" if there is none.
func parseMode(name string) string {
	switch {
	case name == "off":
		return modeOff
	case slices.Contains(activeModes, name):
		return name
	}
	return ""
}

// parseLoggedMode is parseMode for a JSON field, where null or a missing field means off.
func parseLoggedMode(name *string) string {
	if name == nil {
		return modeOff
	}
	return parseMode(*name)
}

func addMode(mode schema.CavemanMode, out *source.Sink) {
	mode.ID = schema.NewID("caveman-mode", mode.Evidence, schema.FormatInt(int64(mode.OccurredAt)), mode.SessionID, mode.Mode, mode.PreviousMode)
	out.Add(&mode)
}

var (
	errMissingTime = errors.New("ts is missing")
	errUnknownMode = errors.New("not a mode that caveman has")
)

// modeLogParser reads the log of changes.
type modeLogParser struct{}

func (*modeLogParser) Parse(line *jsonl.Line, out *source.Sink) error {
	var change struct {
		Milliseconds float64 `json:"ts"` // not source.Count, because caveman ignores a row whose ts is a string
		Mode         *string `json:"mode"`
		Previous     *string `json:"prev"`
		SessionID    string  `json:"session_id"`
	}
	if err := source.Decode(line.Bytes, &change); err != nil {
		return err
	}
	mode := schema.CavemanMode{
		OccurredAt: schema.UnixMilli(int64(change.Milliseconds)), Evidence: schema.EvidenceLog,
		SessionID: change.SessionID, Mode: parseLoggedMode(change.Mode), PreviousMode: parseLoggedMode(change.Previous),
	}
	switch {
	case mode.OccurredAt == 0:
		return errMissingTime
	case mode.Mode == "" || mode.PreviousMode == "":
		return errUnknownMode
	}
	addMode(mode, out)
	return nil
}

// readFlagMode returns the mode in a flag, or "" if it is invalid.
func readFlagMode(ctx context.Context, file source.File, out *source.Sink) (string, error) {
	const maxFlagBytes = 64
	if file.Size > maxFlagBytes {
		return "", nil
	}
	data, err := source.ReadFile(ctx, file, out)
	return parseMode(strings.ToLower(string(data))), err
}

// flagExistsCheckpoint is the checkpoint of a flag that exists, so that a later run records its deletion.
var flagExistsCheckpoint = []byte{1}

// readFlag reads the flag that all sessions of a configuration directory share.
func readFlag(ctx context.Context, file source.File, checkpoint []byte, out *source.Sink) ([]byte, error) {
	mode, err := readFlagMode(ctx, file, out)
	if err != nil {
		return checkpoint, err
	}
	evidence := schema.EvidenceFlag
	if mode == "" {
		evidence, mode = schema.EvidenceNoFlag, modeOff
	}
	addMode(schema.CavemanMode{OccurredAt: schema.NewTime(file.ModTime), Evidence: evidence, Mode: mode}, out)
	return flagExistsCheckpoint, nil
}

// newMissingFlagReader returns the reader of a shared flag that does not exist. It adds a row
// only if hasStateFiles is true or an earlier run read the flag.
func newMissingFlagReader(hasStateFiles bool) source.ReadFunc {
	return func(_ context.Context, file source.File, checkpoint []byte, out *source.Sink) ([]byte, error) {
		if !hasStateFiles && len(checkpoint) == 0 {
			return nil, nil
		}
		// Deleting a file updates its directory's modification time, which is thus an upper bound.
		deletedBefore := time.Now()
		if dirInfo, err := os.Stat(filepath.Dir(file.Path)); err == nil {
			deletedBefore = dirInfo.ModTime()
		}
		addMode(schema.CavemanMode{OccurredAt: schema.NewTime(deletedBefore), Evidence: schema.EvidenceNoFlag, Mode: modeOff}, out)
		return nil, nil
	}
}

// readSessionFlag reads one session's flag. Such flags say "off" and expire
// after two weeks, so their absence is no evidence.
func readSessionFlag(ctx context.Context, file source.File, _ []byte, out *source.Sink) ([]byte, error) {
	mode, err := readFlagMode(ctx, file, out)
	if sessionID := strings.TrimSuffix(filepath.Base(file.Path), sessionFlagSuffix); mode != "" && sessionID != "" {
		addMode(schema.CavemanMode{
			OccurredAt: schema.NewTime(file.ModTime), Evidence: schema.EvidenceFlag, SessionID: sessionID, Mode: mode,
		}, out)
	}
	return nil, err
}
