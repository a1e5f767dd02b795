package ingestcmd

import (
	"github.com/spf13/cobra"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/lake/export"
	"github.com/tokenlake/tokenlake/pipeline/render"
)

func newImportCommand(in *invocation) *cobra.Command {
	return &cobra.Command{
		Use:   "import LAKE",
		Short: "merge another machine's lake, or a backup, into this one",
		Args:  cli.RequireOneArgument("the lake to merge into this one"),
		RunE:  in.newRunFunc(runImport),
	}
}

func runImport(in *invocation, args []string) error {
	if err := in.rejectSourceFilters("import"); err != nil {
		return err
	}
	from, err := lake.Open(config.ExpandHome(args[0]))
	if err != nil {
		return err
	}
	w, err := in.openLake()
	if err != nil {
		return err
	}
	defer w.Close()
	if err := export.ValidateImport(w, from); err != nil {
		return err
	}
	result, err := w.Import(from)
	if err != nil {
		return err
	}
	in.warnAboutMissingFiles(result.MissingFiles)
	for _, failure := range result.Failures {
		in.printWarning("not imported: %s", failure)
	}
	err = in.printResult(result, in.Err, func(d *render.Document) {
		d.Textf("Read %s: %s new, with %s, and %s updated.", render.FormatPlural(result.RowsRead, "row"),
			render.FormatCount(result.RowsAdded), render.FormatPlural(result.CallsAdded, "call"), render.FormatCount(result.RowsUpdated))
	})
	if err == nil && len(result.Failures)+len(result.MissingFiles) > 0 {
		return cli.ErrCompletedWithWarnings
	}
	return err
}
