package subagenttax

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/measure/pack"
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// The values of the column sizes_from.
const (
	sizesFromCaptures = "captures"
	sizesFromReport   = "report"
)

var (
	errForeignReport = errors.New("not a report of subagent-tax")
	errMissingDate   = errors.New("the date is missing")
)

// packReader holds the files of one pack. The Path of a missing file is empty.
type packReader struct {
	directory        string
	hasMarker        bool
	report, manifest source.File
	captures         map[string]capturesByTrial // by harness

	changedFileCount, missingFileCount schema.Opt[int64] // set by checkManifest
}

func (p *packReader) addCapture(harness string, trial int64, file captureFile) {
	if p.captures[harness] == nil {
		p.captures[harness] = capturesByTrial{}
	}
	p.captures[harness][trial] = append(p.captures[harness][trial], file)
}

// listFiles returns the report and the captures in a stable order.
func (p *packReader) listFiles() []source.File {
	var files []source.File
	if p.report.Path != "" {
		files = append(files, p.report)
	}
	for _, harness := range slices.Sorted(maps.Keys(p.captures)) {
		for _, trial := range slices.Sorted(maps.Keys(p.captures[harness])) {
			for _, capture := range p.captures[harness][trial] {
				files = append(files, capture.File)
			}
		}
	}
	return files
}

// read is a source.ReadFunc.
func (p *packReader) read(ctx context.Context, _ source.File, _ []byte, out *source.Sink) ([]byte, error) {
	report, err := p.readReport(ctx, out)
	if err != nil || report == nil && len(p.captures) == 0 {
		return nil, err
	}
	if err := p.checkManifest(ctx, out); err != nil {
		return nil, err
	}
	if report == nil {
		return nil, p.addCaptureDirectories(ctx, out)
	}
	return nil, p.addReportRows(ctx, report, out)
}

// readReport returns nil if there is no valid report.
func (p *packReader) readReport(ctx context.Context, out *source.Sink) (*pack.Report, error) {
	if p.report.Path == "" {
		return nil, nil
	}
	data, err := source.ReadFile(ctx, p.report, out)
	if err != nil {
		return nil, err
	}
	report, err := parseReport(data)
	if err != nil && (p.hasMarker || len(p.captures) > 0) { // many other tools write a report.json
		skipFile(p.report, 0, err, out)
	}
	return report, nil
}

func parseReport(data []byte) (*pack.Report, error) {
	var report pack.Report
	err := source.Decode(data, &report)
	switch {
	case errors.Is(err, source.ErrMalformed):
		return nil, err
	case report.Tool != pack.FormatName:
		return nil, errForeignReport
	case err != nil:
		return nil, err
	case schema.ParseTime(report.Date) == 0:
		return nil, errMissingDate
	}
	return &report, nil
}

// addReportRows adds a measurement per row of report. Directories that report does not name are stale.
func (p *packReader) addReportRows(ctx context.Context, report *pack.Report, out *source.Sink) error {
	for _, row := range report.Rows {
		m := &schema.PrefixMeasurement{
			OccurredAt: schema.ParseTime(report.Date), Harness: row.Harness, HarnessVersion: row.Version,
			Status: normalizeStatus(row.Status), Variant: row.Variant, HasReport: true,
		}
		if row.Primary != nil {
			trialCount := max(cmp.Or(row.Trials, report.Repeat), 1)
			m.Trials, m.ReportedTotalChars = schema.Some(trialCount), toOptional(row.Primary.TotalChars)
			tokens := cmp.Or(row.Tokens, &pack.Tokens{})
			if tokens.Basis == pack.BasisExact {
				m.CountedTokens = toOptional(tokens.Tokens)
			}
			if ratio := cmp.Or(tokens.Ratio, report.Calibration.CharsPerToken); ratio > 0 {
				m.CharsPerToken = schema.Some(ratio)
			}
			trials, err := measureTrials(ctx, row.Harness, p.captures[row.Harness], trialCount, out)
			if err != nil {
				return err
			}
			row, m.SizesFrom = selectTrial(row, trials)
		}
		p.addMeasurement(m, row, out)
	}
	return nil
}

// selectTrial prefers the recomputed trials to the reported one.
func selectTrial(reported pack.Row, trials []pack.Row) (selected pack.Row, sizesFrom string) {
	reported.Trial, reported.Spread = max(reported.Trial, 1), cmp.Or(reported.Spread, &pack.Spread{})
	if total := reported.Primary.TotalChars; len(reported.Spread.AllChars) == 0 && total != nil {
		reported.Spread.AllChars = []int64{*total}
	}
	if len(trials) > 0 && len(trials) == len(reported.Spread.AllChars) {
		return pack.SelectMedian(trials), sizesFromCaptures
	}
	// Some trials' captures are missing, so the median of the others could be a different trial.
	for _, trial := range trials {
		if trial.Trial == reported.Trial {
			trial.Spread = reported.Spread
			return trial, sizesFromCaptures
		}
	}
	return reported, sizesFromReport
}

// addCaptureDirectories adds a measurement per harness directory, for a pack without a report.
func (p *packReader) addCaptureDirectories(ctx context.Context, out *source.Sink) error {
	for _, harness := range slices.Sorted(maps.Keys(p.captures)) {
		files := p.captures[harness]
		trials, err := measureTrials(ctx, harness, files, math.MaxInt64, out)
		if err != nil {
			return err
		}
		if len(trials) == 0 {
			continue
		}
		p.addMeasurement(&schema.PrefixMeasurement{
			OccurredAt: schema.ParseTime(trials[0].Primary.CapturedAt), Harness: harness, Status: pack.StatusOK,
			SizesFrom: sizesFromCaptures, Trials: schema.Some(slices.Max(slices.Collect(maps.Keys(files)))),
		}, pack.SelectMedian(trials), out)
	}
	return nil
}

// skipFile records an error in file, which can be any file of the pack.
func skipFile(file source.File, line int64, reason error, out *source.Sink) {
	saved := out.RecordContext
	out.File, out.Line = file.Path, line
	out.Skip(reason)
	out.RecordContext = saved
}
