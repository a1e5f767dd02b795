package ingestcmd

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // the config's zone must resolve on machines without a zone database

	"github.com/spf13/cobra"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/lake/export"
	"github.com/tokenlake/tokenlake/pipeline/prices"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/schema"
)

// The values of --show, with the policies that each one disables.
var (
	// hiddenKinds are pseudonymized by default.
	hiddenKinds = map[string][]schema.ExportPolicy{
		"paths":    {schema.ExportPath, schema.ExportProject},
		"projects": {schema.ExportProject},
		"branches": {schema.ExportBranch},
		"hosts":    {schema.ExportHost},
	}
	// vocabularyKinds are pseudonymized by default unless the name is a known one.
	vocabularyKinds = map[string][]schema.ExportPolicy{
		"models":   {schema.ExportModel, schema.ExportProvider},
		"tools":    {schema.ExportTool, schema.ExportServer, schema.ExportSkill, schema.ExportAgent, schema.ExportContext},
		"programs": {schema.ExportCommand},
		"sessions": {schema.ExportID},
	}
	showKinds = slices.Concat(slices.Sorted(maps.Keys(hiddenKinds)), slices.Sorted(maps.Keys(vocabularyKinds)))
)

type exportOptions struct {
	user, host, since string
	show              []string
}

func newExportCommand(in *invocation) *cobra.Command {
	var options exportOptions
	command := &cobra.Command{
		Use:   "export DIR",
		Short: "write a copy for a team, with pseudonyms for paths, branches, hosts and unknown names",
		Args:  cli.RequireOneArgument("the directory to write to"),
		RunE:  in.newRunFunc(options.run),
	}
	flags := command.Flags()
	flags.StringVar(&options.user, "user", "", "your `NAME` in the team's reports (default: a pseudonym)")
	flags.StringVar(&options.host, "host", "", "this machine's `NAME`, which distinguishes copies of a lake (default: its host name)")
	flags.StringVar(&options.since, "since", "", "only from this `WHEN`: a date, or a span back from now such as 90d")
	flags.StringSliceVar(&options.show, "show", nil, "export these `KINDS` unchanged: "+strings.Join(showKinds, ", "))
	return command
}

func (o *exportOptions) buildExportOptions(in *invocation) (options export.Options, err error) {
	if err := cmp.Or(in.rejectSourceFilters("export"), cli.NormalizeNames("kind", o.show, showKinds)); err != nil {
		return options, err
	}
	for _, kind := range o.show {
		options.Show = slices.Concat(options.Show, hiddenKinds[kind], vocabularyKinds[kind])
	}
	zone := time.Local
	if name := in.config.TimeZone; name != "" && name != "local" {
		if zone, err = time.LoadLocation(name); err != nil {
			return options, fmt.Errorf("the config's time_zone: %w", err)
		}
	}
	hostName, _ := os.Hostname() // without one, only the lake's path distinguishes its copies
	options.Host = cmp.Or(o.host, in.config.Host, hostName)
	options.User, options.Now = strings.ToValidUTF8(strings.TrimSpace(o.user), "\uFFFD"), in.Now().In(zone)
	if options.Since, err = cli.ParseSince(o.since, options.Now); err != nil {
		return options, err
	}
	options.ProjectRules = in.config.Projects
	options.PricedNames, err = listPricedNames(in.config)
	return options, err
}

// listPricedNames returns the models, aliases and providers of the built-in prices and the user's.
func listPricedNames(c *config.Config) ([]string, error) {
	table, err := prices.Load(c.Prices, c.ModelAliases)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, name := range table.ListNames() {
		names = append(append(names, name.Name), name.Providers...)
	}
	return names, nil
}

func (o *exportOptions) run(in *invocation, args []string) error {
	options, err := o.buildExportOptions(in)
	if err != nil {
		return err
	}
	w, err := in.openExistingLake()
	if err != nil {
		return err
	}
	defer w.Close()
	result, err := export.Write(in.ctx, w, config.ExpandHome(args[0]), options)
	if err != nil {
		return err
	}
	in.warnAboutMissingFiles(result.MissingFiles)
	err = in.printResult(result, in.Err, func(d *render.Document) { o.writeSummary(d, result) })
	if err == nil && len(result.MissingFiles) > 0 {
		return cli.ErrCompletedWithWarnings
	}
	return err
}

func (o *exportOptions) writeSummary(d *render.Document, result *export.Result) {
	d.Textf("Exported %s, with %s, as %s.", render.FormatPlural(result.RowCount, "row"), render.FormatPlural(result.CallCount, "call"), result.User)
	listKindsNotShown := func(kinds map[string][]schema.ExportPolicy) string {
		isShown := func(kind string) bool {
			return slices.Contains(o.show, kind) || kind == "projects" && slices.Contains(o.show, "paths")
		}
		return strings.Join(slices.DeleteFunc(slices.Sorted(maps.Keys(kinds)), isShown), ", ")
	}
	if kinds := listKindsNotShown(hiddenKinds); kinds != "" {
		d.Textf("Hidden: %s.", kinds)
	}
	if kinds := listKindsNotShown(vocabularyKinds); kinds != "" {
		d.Textf("Hidden unless the name is a known one: %s.", kinds)
	}
	if result.ExcludedTotalCount > 0 {
		d.Textf("Excluded %s that began before `--since`, and the unlogged spend of those sessions.", render.FormatPlural(result.ExcludedTotalCount, "client total"))
	}
}
