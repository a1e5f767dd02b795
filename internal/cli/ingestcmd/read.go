package ingestcmd

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/ingest"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/render"
)

type readOptions struct {
	host string
}

// newReadCommand returns the default command, which has no name on the command line.
func newReadCommand(in *invocation) *cobra.Command {
	var options readOptions
	command := &cobra.Command{RunE: in.newRunFunc(options.run)}
	command.Flags().StringVar(&options.host, "host", "", "this machine's `NAME` in the lake (default: its host name)")
	return command
}

func (o *readOptions) run(in *invocation, _ []string) error {
	discovery, err := in.buildDiscoveryOptions(in.config)
	if err != nil {
		return err
	}
	hostName, _ := os.Hostname() // on failure the host column is null
	options := ingest.Options{DiscoveryOptions: discovery, IsUnattended: in.quiet, Host: cmp.Or(o.host, in.config.Host, hostName), Now: in.Now}
	configureGC()
	bar := &progressBar{out: in.Err}
	if !in.quiet && cli.IsTerminal(in.Err) {
		options.Progress = bar
	}
	w, err := in.openLake()
	if err != nil {
		return err
	}
	defer w.Close()
	summary, err := ingest.Run(in.ctx, w, options)
	bar.clearLine()
	if err != nil {
		return err
	}

	printSummaryWarnings(in, summary)
	output := struct {
		Lake string `json:"lake"`
		*ingest.Summary
	}{w.Dir, summary}
	if err := in.printResult(output, in.Err, func(document *render.Document) {
		writeSummary(document, summary, w.Dir, in.configFlags.LakeDirectory != "")
	}); err != nil {
		return err
	}
	if summary.HasWarnings() {
		return cli.ErrCompletedWithWarnings
	}
	return nil
}

func printSummaryWarnings(in *invocation, summary *ingest.Summary) {
	for _, name := range summary.MissingFiles {
		in.printWarning("%s was deleted or replaced, and the logs did not restore all of its rows; run `ingest verify`", name)
	}
	for _, failure := range summary.Failures {
		in.printWarning("cannot read %s: %s", failure.File, failure.Reason)
	}
	warnings := summary.SourceWarnings
	if in.quiet {
		warnings = summary.Alerts
	}
	for _, warning := range warnings {
		in.printWarning("%s", warning.Message)
	}
	if in.quiet { // the lake records skipped lines, and report coverage lists them
		return
	}
	for _, skip := range summary.Skips {
		location := skip.File
		if skip.Line > 0 {
			location = fmt.Sprintf("%s:%d", skip.File, skip.Line)
		}
		in.printWarning("%s: skipped: %s", location, skip.Reason)
	}
}

func writeSummary(document *render.Document, summary *ingest.Summary, lakeDirectory string, isLakeFlagSet bool) {
	if len(summary.Sources) == 0 {
		document.Paragraph("No logs were found. These paths were searched:")
		var lines []string
		for _, result := range summary.Discovery {
			for _, tree := range result.Trees {
				lines = append(lines, fmt.Sprintf("%-13s %s", result.Adapter.Describe().Name, tree.Path))
			}
		}
		document.Code(lines...)
		document.Paragraph("If your logs are elsewhere, pass `--home DIR` or `--path SOURCE=PATH`.")
		return
	}
	newCountColumn := func(header string, getCount func(*lake.Run) int) render.Column[*lake.Run] {
		return render.NewNumberColumn(header, func(run *lake.Run) string { return render.FormatCount(getCount(run)) })
	}
	newOptionalCountColumn := func(header string, getCount func(*lake.Run) int) render.Column[*lake.Run] {
		return render.NewNumberColumn(header, func(run *lake.Run) string {
			if getCount(run) == 0 {
				return ""
			}
			return render.FormatCount(getCount(run))
		})
	}
	render.Table(document, summary.Sources,
		render.NewTextColumn("Source", func(run *lake.Run) string { return run.Source }),
		newCountColumn("Files", func(run *lake.Run) int { return run.Files }),
		newCountColumn("Changed", func(run *lake.Run) int { return run.FilesRead }),
		render.NewNumberColumn("Read", func(run *lake.Run) string { return render.FormatBytes(run.BytesRead) }),
		newCountColumn("New calls", func(run *lake.Run) int { return run.CallsAdded }),
		newCountColumn("Other new rows", func(run *lake.Run) int { return run.RowsAdded - run.CallsAdded }),
		newOptionalCountColumn("Updated rows", func(run *lake.Run) int { return run.RowsUpdated }),
		newOptionalCountColumn("Skipped lines", func(run *lake.Run) int { return run.LinesSkipped }),
		newOptionalCountColumn("Unreadable", func(run *lake.Run) int { return run.FilesFailed }))
	hint := render.Markdown("Run `report` to read it.")
	if isLakeFlagSet {
		hint = "Run `report` with the same `--lake` to read it."
	}
	document.Lead("The lake is at "+lakeDirectory+".", hint)
}
