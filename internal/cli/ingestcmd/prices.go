package ingestcmd

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/prices"
	"github.com/tokenlake/tokenlake/pipeline/prices/catalog"
	"github.com/tokenlake/tokenlake/pipeline/render"
)

type pricesOptions struct {
	from, pricesFile string
	dryRun, update   bool
}

func newPricesCommand(in *invocation) *cobra.Command {
	var options pricesOptions
	command := &cobra.Command{
		Use:   "prices (--update | FILE | URL)",
		Short: "import the price catalogue of models.dev or LiteLLM into your prices file",
		Args: func(command *cobra.Command, args []string) error {
			if !options.update {
				return cli.RequireOneArgument("--update, or the file or URL of a models.dev or LiteLLM catalogue")(command, args)
			}
			if len(args) > 0 {
				return cli.NewUsageError("--update takes no argument; omit it to import %q", args[0])
			}
			return nil
		},
		RunE: in.newRunFunc(options.run),
	}
	flags := command.Flags()
	flags.BoolVar(&options.update, "update", false, "download "+config.DefaultPriceCatalog+", or the setting price_catalog, and import it")
	flags.StringVar(&options.from, "from", "", "the UTC `DATE` on which the changed prices began (default: now)")
	flags.StringVar(&options.pricesFile, "prices", "", "your prices `FILE` (default: prices.csv in the config file's directory)")
	flags.BoolVarP(&options.dryRun, "dry-run", "n", false, "show the changes without writing them")
	return command
}

// priceImport is the result of one import.
type priceImport struct {
	File       string    `json:"prices_file"`
	BackupFile string    `json:"backup_file,omitempty"`
	DryRun     bool      `json:"dry_run"`
	Catalog    string    `json:"catalog"`
	From       time.Time `json:"changes_from"`
	*catalog.Plan
}

func (o *pricesOptions) run(in *invocation, args []string) error {
	p := &priceImport{File: cmp.Or(config.ExpandHome(o.pricesFile), in.config.Prices), DryRun: o.dryRun}
	// The default is not midnight, which in some time zone is always in a day that has ended.
	p.From = in.Now().UTC().Truncate(time.Second)
	if day, ok := calendar.ParseDate(o.from); ok && day.Start(time.UTC).Year() > 1970 {
		p.From = day.Start(time.UTC)
	} else if o.from != "" {
		return cli.NewUsageError("--from is %q: write a date such as 2026-12-28", o.from)
	}
	text, err := config.ReadText(p.File)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	oldRows, err := prices.Parse(p.File, text)
	if err != nil {
		return err
	}
	location := in.config.PriceCatalog
	if !o.update {
		location = config.ExpandHome(args[0])
	}
	c, err := catalog.Load(in.ctx, location)
	if err != nil {
		return err
	}
	p.Catalog = c.Format
	if p.Plan, err = c.PlanImport(oldRows, p.From); err != nil {
		return err
	}
	if newRows := p.ListRows(c.Format); len(newRows) > 0 && !p.DryRun {
		if err := p.saveRows(text, oldRows, newRows); err != nil {
			return err
		}
	}
	return in.printResult(p, in.Out, p.writeDocument)
}

func (p *priceImport) saveRows(oldText []byte, oldRows, newRows []prices.Row) error {
	newText, isRewritten := prices.AppendRows(oldText, oldRows, newRows)
	if _, err := prices.Parse(p.File, newText); err != nil { // an invalid file would make every report fail
		return err
	}
	if isRewritten {
		p.BackupFile = p.File + ".bak"
		if err := cli.ReplaceFile(p.BackupFile, oldText); err != nil {
			return err
		}
	}
	return cli.ReplaceFile(p.File, newText)
}

func (p *priceImport) filterChanges(kind string) []catalog.Change {
	return slices.DeleteFunc(slices.Clone(p.Changes), func(c catalog.Change) bool { return c.Kind != kind })
}

func (p *priceImport) writeDocument(d *render.Document) {
	changed, added := p.filterChanges(catalog.KindChanged), p.filterChanges(catalog.KindAdded)
	writeChanges(d, "Changed as of "+prices.FormatTime(p.From)+"; earlier calls keep their price", changed)
	writeChanges(d, "Priced for the first time, earlier calls included", added)
	writeChanges(d, "Not changed, because your own row takes precedence", p.filterChanges(catalog.KindKept))
	if len(p.Notes) > 0 {
		d.Section("Notes")
		var notes []render.Markdown
		for _, note := range p.Notes {
			notes = append(notes, render.Textf("%s.", note))
		}
		d.Bullets(notes...)
	}
	outcome := render.Textf("Wrote %s to %s.", render.FormatPlural(len(changed)+len(added), "line"), p.File)
	switch {
	case len(changed)+len(added) == 0:
		outcome = "There is nothing to write."
	case p.DryRun:
		outcome = "This was a dry run: nothing was written."
	case p.BackupFile != "":
		outcome += render.Textf(" The file was rewritten with the standard columns; its previous content is in %s.", p.BackupFile)
	}
	d.Paragraph(render.Textf("From %s: %d changed, %d new, %d unchanged, and %d skipped (resellers' prices, aliases, or entries without rates).",
		p.Catalog, len(changed), len(added), p.UnchangedCount, p.SkippedCount), outcome)
}

func writeChanges(d *render.Document, title string, changes []catalog.Change) {
	if len(changes) == 0 {
		return
	}
	d.Section(title)
	render.Table(d, changes,
		render.NewTextColumn("Provider", func(c catalog.Change) string { return c.Provider }),
		render.NewTextColumn("Model", func(c catalog.Change) string { return c.Model }),
		render.NewTextColumn("Until", func(c catalog.Change) string { return prices.FormatTime(c.To) }),
		render.NewTextColumn("Rates, in USD per million tokens", describeChange))
}

func describeChange(c catalog.Change) string {
	var parts []string
	for _, column := range c.ListChangedColumns() {
		text := cmp.Or(prices.FormatValues(column.After), "unknown")
		if c.Before != nil {
			text = cmp.Or(prices.FormatValues(column.Before), "none") + " → " + text
		}
		parts = append(parts, column.Name+" "+text)
	}
	return strings.Join(parts, ", ")
}
