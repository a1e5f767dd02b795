package lake

import (
	"bytes"
	"encoding/json"
	"time"
)

const (
	runsFile = "runs.jsonl"
	// Above maxRunsBytes the older half of the log is dropped, which leaves several months of nightly runs.
	maxRunsBytes = 256 << 10
)

// Run records one ingest of one source. It depends on how the input was split
// into runs, which rows must not, so it is stored with the state and not in a table.
type Run struct {
	FinishedAt   time.Time `json:"finished_at"`
	Host         string    `json:"host"`
	Source       string    `json:"source"`
	Files        int       `json:"files"`
	FilesRead    int       `json:"files_read"`
	FilesFailed  int       `json:"files_failed"`
	BytesRead    int64     `json:"bytes_read"`
	CallsSeen    int       `json:"calls_seen"` // new or not, with the rows of a ledger
	CallsAdded   int       `json:"calls_added"`
	RowsAdded    int       `json:"rows_added"` // in all tables
	RowsUpdated  int       `json:"rows_updated"`
	LinesSkipped int       `json:"lines_skipped"`
	// FirstFailure names one of the files that failed, and why.
	FirstFailure string `json:"first_failure,omitempty"`
}

// ReadRuns returns the recent runs, oldest first.
func (l *Lake) ReadRuns() ([]Run, error) {
	data, err := readOptionalFile(l.statePath(runsFile))
	var runs []Run
	for line := range bytes.Lines(data) {
		var run Run
		if json.Unmarshal(line, &run) == nil {
			runs = append(runs, run)
		}
	}
	return runs, err
}

// ReadLastIngestTime returns when the last logged run finished, or the zero time.
func (l *Lake) ReadLastIngestTime() time.Time {
	data, _ := readOptionalFile(l.statePath(runsFile)) // without the log the time is unknown
	data = bytes.TrimSpace(data)
	var run Run
	_ = json.Unmarshal(data[bytes.LastIndexByte(data, '\n')+1:], &run)
	return run.FinishedAt
}

// AppendRuns adds to the log of runs.
func (w *Writer) AppendRuns(runs []Run) error {
	if len(runs) == 0 {
		return nil
	}
	data, err := readOptionalFile(w.statePath(runsFile))
	if err != nil {
		return err
	}
	if len(data) > maxRunsBytes {
		_, data, _ = bytes.Cut(data[len(data)/2:], []byte("\n"))
	}
	log := bytes.NewBuffer(data)
	for _, run := range runs {
		if err := json.NewEncoder(log).Encode(run); err != nil {
			return err
		}
	}
	return w.files.WriteFile(w.statePath(runsFile), log.Bytes())
}
