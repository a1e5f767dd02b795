//go:build unix

package main

import (
	"cmp"
	"io/fs"
	"slices"
	"time"
)

// shapeCase selects generated logs for a first and a second ingest.
type shapeCase struct {
	shape         string
	callCount     float64 // at defaultSizeBytes; 0 generates by size instead
	ccusageSource string  // "" if ccusage cannot read the source
}

// runShapes times unusual Claude Code logs.
func (b *bench) runShapes() error {
	return b.runShapeCases("Shapes", []shapeCase{
		{"mix", 0, "claude"}, {"tiny", 100_000, "claude"}, {"huge", 0, "claude"},
		{"attachments", 0, "claude"}, {"forks", 0, "claude"}, {"nonlatin", 0, "claude"},
	})
}

// runSources times the generated sources other than Claude Code and Codex.
func (b *bench) runSources() error {
	return b.runShapeCases("Sources", []shapeCase{
		{"gemini", 0, "gemini"}, {"pi", 0, "pi"}, {"opencode", 0, "opencode"},
		{"opencode-json", 20_000, "opencode"}, {"sid-code", 200_000, ""}, {"rtk", 1_000_000, ""},
	})
}

func (b *bench) runShapeCases(title string, cases []shapeCase) error {
	results := table{{"Shape", "Logs", "Reading them", "First ingest", "Nothing new", "ccusage", "Cache tokens it counted", "Speed ratio", "Lake", "Our totals"}}
	for _, c := range cases {
		in, err := b.generateCase(c)
		if err != nil {
			return err
		}
		first, unchanged, read := b.newFirstIngestJob(in), b.newIngestJob(in), newReadJob(in)
		peerTime, peerShare, ratio := emptyCell, emptyCell, emptyCell
		if c.ccusageSource == "" {
			b.runInterleaved(c.shape, first, unchanged, read)
		} else {
			daily := b.newCcusageJob(in, c.ccusageSource)
			b.runInterleaved(c.shape, first, daily, unchanged, read)
			peerTime, peerShare, ratio = daily.String(), b.formatPeerShare(daily, in), formatSpeedRatio(first, daily)
		}
		results.addRow(c.shape, in.String(), read.String(), first.String(), unchanged.String(), peerTime, peerShare, ratio, formatLakeSize(in), b.verifyTotals(in))
	}
	results.print(title)
	return nil
}

func (b *bench) generateCase(c shapeCase) (input, error) {
	if c.callCount > 0 {
		return b.generateByCalls(c.shape, c.callCount)
	}
	return b.generateBySize(c.shape, b.sizeBytes)
}

// runCommands times every command on a small and a large lake, both with rtk's and caveman's data.
func (b *bench) runCommands() error {
	demo, demoErr := b.generateHome("demo")
	savers, saversErr := b.generateBySize("savers", b.sizeBytes)
	if err := cmp.Or(demoErr, saversErr); err != nil {
		return err
	}
	for _, in := range []input{demo, savers} {
		first := b.newFirstIngestJob(in)
		b.runInterleaved("first ingest", first)
		reports, err := b.listReports(in)
		if err != nil {
			return err
		}
		exportDir, importDir := b.joinScratch("exported"), b.joinScratch("imported")
		names := []string{"ingest", "ingest verify", "ingest export", "ingest import"}
		jobs := []*job{
			first, b.newIngestCommandJob(in.lakeDir, "verify"),
			b.newIngestCommandJob(in.lakeDir, "export", exportDir).withEmptyDirectory(exportDir),
			b.newIngestCommandJob(importDir, "import", in.lakeDir).withEmptyDirectory(importDir),
		}
		for _, r := range reports {
			for _, format := range []string{"markdown", "json", "csv"} {
				names = append(names, "report "+r.name+" --format "+format)
				jobs = append(jobs, b.newReportJob(in.lakeDir, slices.Concat(r.args, []string{"--format", format})...))
			}
		}
		b.runInterleaved("every command", jobs[1:]...)
		results := table{{"Command", "First run", "Repeated"}}
		for i, name := range names {
			results.addRow("`"+name+"`", formatDuration(jobs[i].warmUpDuration), jobs[i].String())
		}
		results.addRow("Our totals", b.verifyTotals(in), "")
		results.print("Commands on " + in.String())
	}
	return nil
}

// runScale times twenty times the logs, and a lake of ten million calls.
func (b *bench) runScale() error {
	large, largeErr := b.generateBySize("claude", 20*b.sizeBytes)
	dense, denseErr := b.generateByCalls("dense", 10_000_000)
	if err := cmp.Or(largeErr, denseErr); err != nil {
		return err
	}
	results := table{{"Logs", "Reading them", "First ingest", "Nothing new", "Lake", "Our totals"}}
	for _, in := range []input{large, dense} {
		first, unchanged, read := b.newFirstIngestJob(in), b.newIngestJob(in), newReadJob(in)
		b.runInterleaved(in.String(), first, unchanged, read)
		results.addRow(in.String(), read.String(), first.String(), unchanged.String(), formatLakeSize(in), b.verifyTotals(in))
	}
	results.print("Scale: ingest")

	week := input{homeDir: b.joinScratch("last-week"), lakeDir: b.joinScratch("lake-last-week")}
	isInLastWeek := func(info fs.FileInfo) bool { return info.ModTime().UTC().Format(time.DateOnly) >= lastMonday } // no dense log spans two days
	if err := linkFiles(week.homeDir, dense.homeDir, isInLastWeek); err != nil {
		return err
	}
	if _, err := b.runOnce(b.newFirstIngestJob(week)); err != nil {
		return err
	}
	names := []string{"Monthly usage over all calls", "`week`", "`week`, on a lake of only that week"}
	jobs := []*job{
		b.newReportJob(dense.lakeDir, "usage", "--by", "month", "--since", "2000-01-01"),
		b.newReportJob(dense.lakeDir, "week"), b.newReportJob(week.lakeDir, "week"),
	}
	b.runInterleaved("reports on many calls", jobs...)
	results = table{{"Report", "First run", "Repeated"}}
	for i, name := range names {
		results.addRow(name, formatDuration(jobs[i].warmUpDuration), jobs[i].String())
	}
	results.print("Scale: reports on " + dense.String())
	return nil
}
