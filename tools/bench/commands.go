//go:build unix

package main

import (
	"encoding/csv"
	"errors"
	"path/filepath"
	"slices"
	"strings"
)

// exitCodeWarnings is not a failure. An exceeded budget causes it, for example.
const exitCodeWarnings = 3

func (b *bench) newJob(argv ...string) *job {
	return &job{commands: [][]string{argv}, homeDir: b.joinScratch("home")}
}

func (b *bench) newIngestCommandJob(lakeDir string, args ...string) *job {
	return b.newJob(slices.Concat([]string{filepath.Join(b.binDir, "ingest")}, args, []string{"--lake", lakeDir})...)
}

func (b *bench) newIngestJob(in input) *job {
	return b.newIngestCommandJob(in.lakeDir, "--home", in.homeDir, "--quiet")
}

func (b *bench) newFirstIngestJob(in input) *job {
	return b.newIngestJob(in).withEmptyDirectory(in.lakeDir)
}

func (b *bench) newReportJob(lakeDir string, args ...string) *job {
	j := b.newJob(slices.Concat([]string{filepath.Join(b.binDir, "report")}, args, []string{"--lake", lakeDir, "--tz", "UTC"})...)
	j.allowedExitCode = exitCodeWarnings
	return j
}

// queryRows returns the result of query without its header.
func (b *bench) queryRows(lakeDir, query string) ([][]string, error) {
	output, err := b.runOnce(b.newReportJob(lakeDir, "sql", query, "--format", "csv"))
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(strings.NewReader(output)).ReadAll()
	return rows[min(1, len(rows)):], err
}

// report is a command line of the report program, without its lake and format.
type report struct {
	name string
	args []string
}

// listReports returns the reports. Those that take a period cover the lake's complete history.
func (b *bench) listReports(in input) ([]report, error) {
	sessions, err := b.queryRows(in.lakeDir, "select session_id from usage_events group by 1 order by count(*) desc, 1 limit 1")
	if len(sessions) == 0 {
		return nil, errors.Join(errors.New("the lake has no session"), err)
	}
	reports := []report{
		{"budget", []string{"budget", "--limit", "500"}},
		{"whatif", []string{"whatif", "--compact-at", "150k", "--since", "2000-01-01"}},
		{"sql", []string{"sql", "select model, sum(cost_usd) as cost_usd from spend group by model"}},
	}
	for name := range strings.FieldsSeq("week month compare status") {
		reports = append(reports, report{name, []string{name}})
	}
	for name := range strings.FieldsSeq("usage sessions limits blocks audit context cache prefix gain economics adoption overhead coverage") {
		reports = append(reports, report{name, []string{name, "--since", "2000-01-01"}})
	}
	for name := range strings.FieldsSeq("audit context explain") {
		reports = append(reports, report{name + " SESSION", []string{name, sessions[0][0]}})
	}
	return reports, nil
}
