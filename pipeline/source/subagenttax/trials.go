package subagenttax

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/measure/pack"
	"github.com/tokenlake/tokenlake/pipeline/measure/request"
	"github.com/tokenlake/tokenlake/pipeline/source"
)

type captureFile struct {
	source.File
	subdirectory string
}

// capturesByTrial holds one harness's capture files by trial number.
type capturesByTrial map[int64][]captureFile

// measureTrials returns a row for each trial up to lastTrial that has a model call, in order.
func measureTrials(ctx context.Context, harness string, files capturesByTrial, lastTrial int64, out *source.Sink) ([]pack.Row, error) {
	var trials []pack.Row
	for _, number := range slices.Sorted(maps.Keys(files)) {
		if number > lastTrial {
			break
		}
		trial, err := measureTrial(ctx, harness, files[number], out)
		if err != nil {
			return nil, err
		}
		if trial.Trial = number; trial.Primary != nil {
			trials = append(trials, trial)
		}
	}
	return trials, nil
}

func measureTrial(ctx context.Context, harness string, files []captureFile, out *source.Sink) (trial pack.Row, err error) {
	requests := map[string][]*pack.Request{} // by subdirectory
	for _, file := range files {
		data, err := source.ReadFile(ctx, file.File, out)
		if err != nil {
			return trial, err
		}
		switch measured, agentType, err := measureCapture(data, harness); {
		case err != nil:
			trial.SkippedCaptures = append(trial.SkippedCaptures, pack.SkippedCapture{Error: err.Error()})
			if !errors.Is(err, request.ErrNotArray) { // that describes the request; the file is intact
				skipFile(file.File, 0, err, out)
			}
		case measured == nil:
		case file.subdirectory == pack.SubagentsDirectory:
			trial.Subagents = append(trial.Subagents, pack.Subagent{AgentType: agentType, Primary: measured})
		default:
			requests[file.subdirectory] = append(requests[file.subdirectory], measured)
		}
	}
	trial.Primary = pack.SelectPrimary(requests[pack.CapturesDirectory])
	if loaded := pack.SelectPrimary(requests[pack.OnDemandDirectory]); loaded != nil && trial.Primary != nil {
		trial.Primary.SetDeferredSchemaSizes(loaded)
	}
	return trial, nil
}

// measureCapture returns a nil request for a capture that is not a model call.
func measureCapture(data []byte, harness string) (measured *pack.Request, agentType string, err error) {
	if !json.Valid(data) { // source.Decode does not validate the body, which Measure requires
		return nil, "", source.ErrMalformed
	}
	var capture pack.Capture
	if err := source.Decode(data, &capture); err != nil {
		return nil, "", err
	}
	measured, err = capture.Measure(harness)
	return measured, capture.AgentType, err
}
