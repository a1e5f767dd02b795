package reportcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// invocation is one run of the program, with the flags that all reports share.
type invocation struct {
	cli.Environment
	configFlags cli.ConfigFlags
	filter      filterFlags

	format, tableName, outputPath, zoneName, pricesPath string
}

// loadFunc loads a report, given the session for the shared flags and the command's arguments.
type loadFunc func(ctx context.Context, session *warehouse.Session, args []string) (report.Report, error)

// newCommand returns a command that loads a report and writes it.
func (in *invocation) newCommand(use, summary string, load loadFunc) *cobra.Command {
	return &cobra.Command{Use: use, Short: summary, RunE: func(command *cobra.Command, args []string) error {
		return translateError(in.runReport(command, args, load))
	}}
}

func (in *invocation) runReport(command *cobra.Command, args []string, load loadFunc) error {
	if err := in.applyFormatDefaults(command); err != nil {
		return err
	}
	var output report.Output
	// The database is closed before writing, so that a pager does not keep the lake locked against the nightly ingest.
	err := in.withSession(command.Context(), func(session *warehouse.Session) (err error) {
		output.Report, err = load(command.Context(), session, args)
		output.Meta = report.NewMeta(command.Name(), session)
		return err
	})
	if err != nil {
		return err
	}
	warnings := report.GetWarnings(output.Report)
	output.Meta.Notices = append(output.Meta.Notices, warnings.Notices...)
	if err := in.writeOutput(output); err != nil {
		return err
	}
	if !output.ShowsMeta(in.format) || output.Meta.Incomplete && in.outputPath != "" {
		for _, notice := range output.Meta.Notices {
			fmt.Fprintln(in.Err, "report: "+render.Printable(notice))
		}
	}
	if warnings.NeedsAttention || output.Meta.Incomplete {
		return cli.ErrCompletedWithWarnings
	}
	return nil
}

// applyFormatDefaults validates the output flags, and removes the default of --top for data formats.
// A page can say that it lists only the top rows, but a program that sums a CSV would not know.
func (in *invocation) applyFormatDefaults(command *cobra.Command) error {
	if in.tableName != "" && in.format != report.FormatCSV {
		return cli.NewUsageError("--table goes with --format csv")
	}
	if strings.HasSuffix(in.outputPath, "/") {
		return cli.NewUsageError("--out takes a file, such as %sweek.md", in.outputPath)
	}
	if top := command.Flags().Lookup("top"); top != nil && !top.Changed && !in.writesPage() {
		return top.Value.Set("0")
	}
	return nil
}

// writesPage reports whether the output is for people to read.
func (in *invocation) writesPage() bool {
	return in.format == report.FormatMarkdown || in.format == report.FormatHTML
}

// withSession opens the lake, and calls use with a session for the filter flags.
func (in *invocation) withSession(ctx context.Context, use func(*warehouse.Session) error) error {
	cfg, err := in.configFlags.LoadConfig()
	if err != nil {
		return err
	}
	cfg.TimeZone = cmp.Or(in.zoneName, cfg.TimeZone)
	if in.pricesPath != "" {
		cfg.Prices = config.ExpandHome(in.pricesPath)
		if _, err := os.Stat(cfg.Prices); err != nil {
			return fmt.Errorf("read the prices: %w", err)
		}
	}
	l, err := lake.Open(cfg.Lake)
	if err != nil {
		return err
	}
	db, err := warehouse.Open(ctx, l, *cfg, in.Now())
	if err != nil {
		return err
	}
	filter, err := in.filter.resolve(ctx, db)
	if err == nil {
		err = use(db.NewSession(filter))
	}
	return cmp.Or(err, db.Close())
}

// translateError adds the flag or the command that fixes err, and marks bad usage.
func translateError(err error) error {
	_, isOptionError := errors.AsType[report.OptionError](err)
	switch {
	case isOptionError:
		return cli.NewUsageError("%w", err)
	case errors.Is(err, warehouse.ErrUnknownZone):
		return cli.NewUsageError("%w: give --tz a name such as Europe/Berlin, America/New_York or UTC", err)
	case errors.Is(err, lake.ErrNoLake):
		return fmt.Errorf("%w: run ingest first, or give --lake DIR", err)
	default:
		return err
	}
}
