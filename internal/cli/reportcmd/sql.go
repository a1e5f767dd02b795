package reportcmd

import (
	"context"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/report/sqlquery"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
	"github.com/tokenlake/tokenlake/pipeline/warehouse/sqlscript"
)

func newSQLCommand(in *invocation) *cobra.Command {
	f := sqlFlags{stdin: in.In}
	command := in.newCommand("sql [QUERY | FILE | -]", "your own query over the views, from an argument, a file or stdin",
		func(ctx context.Context, session *warehouse.Session, args []string) (report.Report, error) {
			if err := f.validate(args); err != nil {
				return nil, err
			}
			return f.load(ctx, session, args)
		})
	command.Args, f.set = cobra.ArbitraryArgs, command.Flags()
	f.set.BoolVar(&f.listsViews, "list", false, "list the public views; with a view's name, its columns")
	f.set.BoolVar(&f.listsInternalViews, "all", false, "with --list, also list the internal views")
	f.set.StringVar(&f.databasePath, "database", "", "write the public views as tables into this DuckDB `FILE`")
	f.set.BoolVar(&f.printsScript, "init", false, "print a script that creates the views in your own DuckDB or Spark")
	cli.ChoiceVar(f.set, &f.dialect, "dialect", "the engine that the script is for", "duckdb", "spark")
	f.set.StringVar(&f.spark.Lake, "spark-lake", "", "the `URI` at which Spark finds the lake (default: its directory)")
	f.set.StringVar(&f.spark.Work, "spark-work", "spark-warehouse/tokenlake", "the `URI` of a directory for Spark's intermediate tables")
	return command
}

type sqlFlags struct {
	set   *pflag.FlagSet
	stdin io.Reader

	listsViews, listsInternalViews, printsScript bool
	databasePath                                 string
	dialect                                      string
	spark                                        sqlscript.SparkLocations
}

func (f *sqlFlags) validate(args []string) error {
	switch {
	case f.listsViews && f.printsScript:
		return cli.NewUsageError("choose one of --list and --init")
	case f.databasePath != "" && (f.listsViews || f.printsScript || len(args) > 0):
		return cli.NewUsageError("--database takes no query, and does not go with --list or --init")
	case f.listsInternalViews && !f.listsViews:
		return cli.NewUsageError("--all goes with --list")
	case f.set.Changed("dialect") && !f.printsScript:
		return cli.NewUsageError("--dialect goes with --init")
	case (f.set.Changed("spark-lake") || f.set.Changed("spark-work")) && f.dialect != "spark":
		return cli.NewUsageError("--spark-lake and --spark-work go with --init --dialect spark")
	case f.spark.Work == "":
		return cli.NewUsageError("--spark-work needs a directory")
	case f.printsScript && len(args) > 0:
		return cli.NewUsageError("--init takes no query, but got %q", args[0])
	case f.listsViews && len(args) > 1:
		return cli.NewUsageError("--list takes one view, but got %d", len(args))
	case len(args) > 1:
		return cli.NewUsageError("put the query in quotes")
	}
	return nil
}

func (f *sqlFlags) load(ctx context.Context, session *warehouse.Session, args []string) (report.Report, error) {
	switch {
	case f.databasePath != "":
		return report.Text{}, sqlscript.WriteDatabase(ctx, session, config.ExpandHome(f.databasePath))
	case f.listsViews && len(args) == 1:
		return sqlquery.DescribeView(ctx, session, args[0])
	case f.listsViews:
		return sqlquery.ListViews(session.Catalog, f.listsInternalViews), nil
	case f.dialect == "spark":
		text, err := sqlscript.BuildSpark(ctx, session, f.spark)
		return report.Text{Content: text}, err
	case f.printsScript:
		text, err := sqlscript.BuildDuckDB(ctx, session)
		return report.Text{Content: text}, err
	}
	query, err := f.readQuery(args)
	if err != nil {
		return nil, err
	}
	return sqlquery.Run(ctx, session, query)
}

func (f *sqlFlags) readQuery(args []string) (string, error) {
	if len(args) == 0 && cli.IsTerminal(f.stdin) {
		return "", nil
	}
	if len(args) == 0 || args[0] == "-" {
		query, err := io.ReadAll(f.stdin)
		return strings.TrimPrefix(string(query), "\uFEFF"), err
	}
	if _, err := os.Stat(args[0]); err == nil || strings.HasSuffix(args[0], ".sql") && !strings.Contains(args[0], " ") {
		query, err := config.ReadText(args[0])
		return string(query), err
	}
	return args[0], nil
}
