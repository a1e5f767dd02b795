//go:build unix

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
)

// runCore times a first ingest, a nightly run and every report, on each home.
func (b *bench) runCore() error {
	homeDirs := b.homeDirs
	if len(homeDirs) == 0 {
		for _, shape := range []string{"claude", "codex"} {
			generated, err := b.generateBySize(shape, b.sizeBytes)
			if err != nil {
				return err
			}
			homeDirs = append(homeDirs, generated.homeDir)
		}
	}
	for i, homeDir := range homeDirs {
		in, err := b.mirrorHome(homeDir, "mirror-"+strconv.Itoa(i))
		if err == nil {
			err = b.measureHome(homeDir, in)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", homeDir, err)
		}
	}
	return nil
}

func (b *bench) measureHome(title string, in input) error {
	first, unchanged, read := b.newFirstIngestJob(in), b.newIngestJob(in), newReadJob(in)
	daily, uncached := b.newCcusageJob(in, in.ccusageSource), b.newTokscaleJob(in)
	b.runInterleaved("first ingest", first, daily, uncached, unchanged, read)
	if first.err != nil {
		return first.err
	}
	facts := table{{"Fact", "Value"}}
	facts.addRow("Logs", in.String())
	facts.addRow("Reading them", read.String())
	facts.addRow("Lake, and its share of the logs", formatLakeSize(in))
	facts.addRow("Our totals", b.verifyTotals(in))
	facts.addRow("Cache tokens that ccusage counted, as a share of ours", b.formatPeerShare(daily, in))
	facts.addRow("The same for tokscale", b.formatPeerShare(uncached, in))

	results := table{{"Work", "tokenlake", "Peer", "Speed ratio"}}
	results.addComparison("First ingest, against ccusage's daily report", first, daily)
	results.addComparison("First ingest, against tokscale without its cache", first, uncached)
	results.addComparison("Ingest with nothing new, against ccusage", unchanged, daily)

	nightly, newBytes, err := b.prepareNightlyJob(in)
	if err != nil {
		return err
	}
	facts.addRow("The new day", formatBytes(newBytes))
	reports, err := b.listReports(in)
	if err != nil {
		return err
	}
	var reportJobs []*job
	for _, r := range reports {
		reportJobs = append(reportJobs, b.newReportJob(in.lakeDir, r.args...))
	}
	daily = b.newCcusageJob(in, in.ccusageSource)
	b.runInterleaved("a new day and repeated reports", append([]*job{nightly, daily}, reportJobs...)...)
	results.addComparison("A new day and its weekly report, against ccusage", nightly, daily)
	slowest := slices.MaxFunc(reportJobs, func(a, b *job) int { return cmp.Compare(a.getSeconds(), b.getSeconds()) })
	results.addComparison("The slowest repeated report, `"+reports[slices.Index(reportJobs, slowest)].name+"`, against ccusage", slowest, daily)

	reportTimes := table{{"Report", "First run", "Repeated"}}
	for i, r := range reports {
		reportTimes.addRow("`"+r.name+"`", formatDuration(reportJobs[i].warmUpDuration), reportJobs[i].String())
	}
	results.print(title)
	facts.print(title + ": inputs and checks")
	reportTimes.print(title + ": reports")
	return nil
}

// prepareNightlyJob returns a job that ingests the logs that began on the last day of in's lake, and
// prints the weekly report. Each run starts from the lake and result cache of the previous night.
func (b *bench) prepareNightlyJob(in input) (nightly *job, newBytes int64, err error) {
	newFiles, err := b.queryRows(in.lakeDir, `select file from usage_events group by file
		qualify min(occurred_at)::date = max(min(occurred_at)::date) over ()`)
	if err != nil {
		return nil, 0, err
	}
	in.lakeDir = b.joinScratch("lake-nightly")
	nightly = b.newIngestJob(in)
	nightly.commands = append(nightly.commands, b.newReportJob(in.lakeDir, "week").commands...)
	nightly.allowedExitCode = exitCodeWarnings

	const hiddenSuffix = ".hidden" // no adapter reads such a file
	err = os.RemoveAll(in.lakeDir)
	for _, row := range newFiles {
		err = errors.Join(err, os.Rename(row[0], row[0]+hiddenSuffix))
	}
	_, previousNightErr := b.runOnce(nightly)
	for _, row := range newFiles {
		err = errors.Join(err, os.Rename(row[0]+hiddenSuffix, row[0]))
		newBytes += measureTree(row[0]).sizeBytes
	}
	snapshotDir := b.joinScratch("lake-previous-night")
	nightly.setUp = func() error { return replaceDirectory(in.lakeDir, snapshotDir) }
	return nightly, newBytes, cmp.Or(err, previousNightErr, replaceDirectory(snapshotDir, in.lakeDir))
}
