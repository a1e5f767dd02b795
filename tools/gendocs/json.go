package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/internal/cli/reportcmd"
	"github.com/tokenlake/tokenlake/internal/fields"
	"github.com/tokenlake/tokenlake/pipeline/ingest"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/lake/export"
	"github.com/tokenlake/tokenlake/pipeline/prices/catalog"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/report/audit"
	"github.com/tokenlake/tokenlake/pipeline/report/budget"
	"github.com/tokenlake/tokenlake/pipeline/report/cache"
	"github.com/tokenlake/tokenlake/pipeline/report/caveman"
	"github.com/tokenlake/tokenlake/pipeline/report/compare"
	"github.com/tokenlake/tokenlake/pipeline/report/coverage"
	"github.com/tokenlake/tokenlake/pipeline/report/explain"
	"github.com/tokenlake/tokenlake/pipeline/report/limits"
	"github.com/tokenlake/tokenlake/pipeline/report/periodic"
	"github.com/tokenlake/tokenlake/pipeline/report/prefix"
	"github.com/tokenlake/tokenlake/pipeline/report/promptcontext"
	"github.com/tokenlake/tokenlake/pipeline/report/reconcile"
	"github.com/tokenlake/tokenlake/pipeline/report/status"
	"github.com/tokenlake/tokenlake/pipeline/report/whatif"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// commandForm is a command line whose JSON output is documented.
type commandForm struct {
	args string
	// outputType, if set, is a value of the output's type, which has the keys that the demo's output lacks.
	outputType any
}

// reportForms lists the forms of the reports that need arguments, or a type, to show every key.
var reportForms = map[string][]commandForm{
	"week":      {{"", periodic.Report{}}},
	"month":     {{"", periodic.Report{}}},
	"compare":   {{"", compare.Report{}}},
	"status":    {{"", status.Report{}}},
	"limits":    {{"", limits.Report{}}},
	"context":   {{"", promptcontext.Report{}}},
	"whatif":    {{"--use-model claude-haiku-4-5 --cache-ttl 1h --compact-at 150k", whatif.Report{}}},
	"budget":    {{"", budget.Report{}}},
	"gain":      {{args: "--all --graph --history --quota --failures"}},
	"economics": {{args: "--all"}},
	"adoption":  {{args: "--all"}},
	"overhead":  {{"--all", caveman.Report{}}, {args: "--share"}},
	"prefix":    {{"", prefix.Report{}}},
	"cache":     {{"", cache.Report{}}, {"--breaks --history", cache.Breaks{}}},
	"coverage":  {{"", coverage.Report{}}},
	"explain":   {{"latest", explain.Report{}}},
	"reconcile": {{"", reconcile.Report{}}},
	"audit":     {{}, {"latest", audit.Report{}}},
	"sql":       {{args: "--list"}, {args: "--list spend"}},
}

var ingestForms = []commandForm{
	{"", ingest.Summary{}},
	{args: "sources"},
	{"verify --repair", lake.VerifyResult{}},
	{"import LAKE", lake.ImportResult{}},
	{"export DIR", export.Result{}},
	{"prices CATALOG", catalog.Plan{}},
}

var metaDescriptions = map[string]string{
	"report":          "The command, such as week.",
	"json_version":    "The version of the keys on this page.",
	"sql_version":     "The version of the views that computed the figures.",
	"prices_date":     "The date of the built-in price table.",
	"user_prices":     "Whether you have a prices file of your own.",
	"time_zone":       "The time zone of days, weeks and months.",
	"generated_at":    "When the report was generated.",
	"last_ingest_at":  "When ingest last ran; for a team, the earliest among its members. It is null if no run is logged.",
	"stale":           "Whether that is so long ago that calls may be missing.",
	"exports":         "Each export in a team's directory. It is absent for one person's lake.",
	"overlaps":        "The exports that contain the same calls. It is absent if none do.",
	"source_warnings": "The sources that have stopped yielding data. It is absent if none has.",
	"notices":         "The sentences that a page shows before its figures. It is absent if there are none.",
	"incomplete":      "True if files are missing from the lake, or were excluded from a team's. It is otherwise absent.",
	"since":           "The first instant that --since selects. It is absent without that flag, as are the following keys without theirs.",
	"until":           "The first instant that --until excludes.",
	"sources":         "The names given to --source.",
	"models":          "The logged models that --model matched.",
	"projects":        "The projects given to --project.",
	"users":           "The names given to --user.",
}

func writeJSONPage(ctx context.Context, demo *demoLake, d *render.Document) error {
	totalsKeys, err := writeJSONIntroduction(d)
	if err != nil {
		return err
	}
	writeForm := func(title string, form commandForm, output []byte) error {
		var document any
		if err := json.Unmarshal(output, &document); err != nil {
			return fmt.Errorf("%s: %w", title, err)
		}
		keys := keySets{}
		if keys.addValue("", document); form.outputType != nil {
			keys.addType("", reflect.TypeOf(form.outputType))
		}
		d.Section(strings.TrimSpace(title))
		d.Paragraph(report.IncludeIf(!keys[""]["meta"], "It has no `meta`."))
		maps.DeleteFunc(keys, func(path string, _ map[string]bool) bool { return strings.HasPrefix(path, ".meta") })
		delete(keys[""], "meta")
		keys.write(d, totalsKeys)
		return nil
	}
	for _, command := range reportcmd.Program.NewCommand(cli.Environment{}).Commands() {
		forms, isListed := reportForms[command.Name()]
		if !isListed {
			forms = []commandForm{{}}
		}
		for _, form := range forms {
			output, err := demo.runReport(ctx, strings.Fields(command.Name()+" --format json "+form.args)...)
			if err != nil {
				return err
			}
			if err := writeForm("report "+command.Name()+" "+form.args, form, output); err != nil {
				return err
			}
		}
	}
	const priceCatalog = `{"gpt-x": {"litellm_provider": "openai", "mode": "chat", "input_cost_per_token": 1e-6, "output_cost_per_token": 1e-6}}`
	if err := os.WriteFile(demo.join("CATALOG"), []byte(priceCatalog), 0o600); err != nil {
		return err
	}
	if _, err := demo.runIngest(ctx, "--lake", demo.join("LAKE"), "--source", "pi"); err != nil {
		return err
	}
	for _, form := range ingestForms {
		args := strings.Fields(form.args)
		if len(args) == 2 && !strings.HasPrefix(args[1], "-") {
			args[1] = demo.join(args[1])
		}
		output, err := demo.runIngest(ctx, append(args, "--format", "json")...)
		if err != nil {
			return err
		}
		if err := writeForm("ingest "+form.args, form, output); err != nil {
			return err
		}
	}
	return nil
}

// writeJSONIntroduction adds the sections that apply to every command, and returns the keys of report.Totals.
func writeJSONIntroduction(d *render.Document) (totalsKeys []string, err error) {
	models, err := warehouse.LoadCatalog()
	if err != nil {
		return nil, err
	}
	d.Title("JSON output")
	d.Paragraph("With `--format json`, a report is one object. Numbers are not abbreviated. An unknown number is `null`, never 0, and unknown text is `null` or empty.",
		"A key that ends in `_usd` is in dollars, `_pct` in percent and `_ms` in milliseconds. Instants are in RFC 3339 format.",
		"A key means the same as the column of that name in the report's [view](views.md). This page is generated from the programs' types and output.")
	d.Code("report week --format json | jq .total.cost_usd")
	d.Section("Versions")
	d.Textf("`meta.json_version` is %d. It is incremented when a key is removed, is renamed, or changes its type, unit or meaning. "+
		"It is not incremented for a new key, so ignore the keys that you do not know. "+
		"The output of `ingest` has the same version, as the only key of its `meta`.", render.JSONVersion)

	d.Section("meta")
	d.Paragraph("Every report has the key `meta`, unless its section says otherwise. `report sql QUERY` writes a list with one object per row.")
	metaKeys := keySets{}
	metaKeys.addType("", reflect.TypeFor[report.Meta]())
	if undescribed := slices.DeleteFunc(slices.Collect(maps.Keys(metaKeys[""])), func(key string) bool { return metaDescriptions[key] != "" }); len(undescribed) > 0 {
		return nil, fmt.Errorf("metaDescriptions lacks %v", undescribed)
	}
	writeKeyTable(d, listKeys[report.Meta](), func(key string) string { return metaDescriptions[key] })
	totalsKeys = listKeys[report.Totals]()
	delete(metaKeys, "")
	metaKeys.write(d, totalsKeys)

	d.Section("Totals")
	d.Paragraph("Many objects sum a group of rows of `spend`. In the lists below, TOTALS stands for these keys.")
	writeKeyTable(d, totalsKeys, func(key string) string { return models.DescribeColumn(models.Lookup("sessions"), key) })
	d.Paragraph("Each line below gives paths as jq writes them, and then the keys of the objects there.",
		"A key may be absent if its flag was not given, or if it has no data. The rows of `usage` have one key for each name in `--by`.")
	return totalsKeys, nil
}

func listKeys[T any]() []string {
	return report.MapRows(fields.List(reflect.TypeFor[T]()), func(field fields.Field) string { return field.Name })
}

func writeKeyTable(d *render.Document, keys []string, describe func(string) string) {
	render.Table(d, keys, render.NewTextColumn("Key", report.FormatText), render.NewTextColumn("Meaning", describe))
}
