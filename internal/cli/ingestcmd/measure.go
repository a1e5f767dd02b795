package ingestcmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/ingest"
	"github.com/tokenlake/tokenlake/pipeline/measure"
	"github.com/tokenlake/tokenlake/pipeline/measure/client"
	"github.com/tokenlake/tokenlake/pipeline/measure/pack"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/subagenttax"
)

const maxTrialCount = 100

type measureOptions struct {
	measure.Options
	harnesses                       []string
	host                            string
	printJSON, listOnly, countExact bool
}

func newMeasureCommand(in *invocation) *cobra.Command {
	o := measureOptions{Options: measure.Options{Timeout: 90 * time.Second, Grace: 3 * time.Second, Now: in.Now}}
	command := &cobra.Command{
		Use:   "measure",
		Short: "measure what each installed coding client sends before you type anything",
		Long: "measure launches each installed client against a local server, captures its first request, writes a pack and ingests it.\n" +
			"No provider is contacted and nothing is billed. Claude Code runs your hooks and MCP servers unless you pass --isolate.",
		RunE: in.newRunFunc(o.run),
	}
	flags := command.Flags()
	flags.StringSliceVar(&o.harnesses, "harness", client.ListNames(), "the `CLIENTS` to measure")
	flags.StringVar(&o.OutputDirectory, "out", "subagent-tax-report", "write the pack to this `DIR`")
	flags.Var((*secondsValue)(&o.Timeout), "timeout", "stop a client after this many `SECONDS`")
	flags.Var((*secondsValue)(&o.Grace), "grace", "stop a client this many `SECONDS` after its last expected request")
	flags.Float64Var(&o.CharsPerToken, "ratio", 6.4, "estimate tokens at this `NUMBER` of characters each")
	flags.Int64Var(&o.TrialCount, "repeat", 1, "launch each client this `NUMBER` of times and report the median")
	flags.BoolVar(&o.Isolate, "isolate", false, "measure Claude Code with an empty configuration instead of yours")
	flags.BoolVar(&o.Subagents, "subagents", false, "also capture the first request of each subagent type")
	flags.BoolVar(&o.countExact, "count-tokens", false, "send Claude Code's redacted request to Anthropic's token counter, using $ANTHROPIC_API_KEY")
	flags.BoolVar(&o.listOnly, "list", false, "list the clients and launch none")
	flags.BoolVar(&o.printJSON, "json", false, "the same as --format json")
	flags.StringVar(&o.host, "host", "", "this machine's `NAME` in the lake (default: its host name)")
	return command
}

// secondsValue is a flag value that accepts a number of seconds or a Go duration.
type secondsValue time.Duration

func (s *secondsValue) String() string { return fmt.Sprint(time.Duration(*s).Seconds()) }
func (*secondsValue) Type() string     { return "seconds" }

func (s *secondsValue) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		return errors.New("expected a positive number of seconds")
	}
	*s = secondsValue(duration)
	return nil
}

// resolveFlags validates the flags and completes o.Options.
func (o *measureOptions) resolveFlags(in *invocation) (err error) {
	switch {
	case !(o.CharsPerToken >= 0.1 && o.CharsPerToken <= 1000):
		return cli.NewUsageError("--ratio is %v: expected a number from 0.1 to 1000", o.CharsPerToken)
	case o.TrialCount < 1 || o.TrialCount > maxTrialCount:
		return cli.NewUsageError("--repeat is %d: expected a number from 1 to %d", o.TrialCount, maxTrialCount)
	case len(o.harnesses) == 0 || o.OutputDirectory == "":
		return cli.NewUsageError("--harness and --out must not be empty")
	case len(in.sources)+len(in.paths) > 0 || len(in.homes) > 1:
		return cli.NewUsageError("measure takes at most one --home, and neither --source nor --path; select clients with --harness")
	}
	if err := cli.NormalizeNames("harness", o.harnesses, client.ListNames()); err != nil {
		return err
	}
	for _, recipe := range client.Recipes {
		if slices.Contains(o.harnesses, recipe.Name) {
			o.Recipes = append(o.Recipes, recipe)
		}
	}
	homes, err := in.resolveHomes()
	if err != nil {
		return err
	}
	if homes[0].Isolated {
		o.UserHome = homes[0].Home
	}
	if o.printJSON {
		in.format = "json"
	}
	o.OutputDirectory, err = resolvePath(o.OutputDirectory)
	return err
}

func (o *measureOptions) run(in *invocation, _ []string) error {
	if err := o.resolveFlags(in); err != nil {
		return err
	}
	if o.listOnly {
		return o.listClients(in)
	}
	report, err := o.measureClients(in)
	if errors.Is(err, pack.ErrForeignDirectory) {
		return cli.NewUsageError("--out %w", err)
	} else if err != nil {
		return err
	}
	hasWarnings := warnAboutMeasurements(in, report.Rows)
	result := render.Merged{render.Object{{Key: "pack", Value: o.OutputDirectory}}, report}
	if err := in.printResult(result, in.Out, func(d *render.Document) { writeMeasurements(d, report, o.OutputDirectory) }); err != nil {
		return err
	}
	if !slices.ContainsFunc(report.Rows, func(row pack.Row) bool { return row.Primary != nil }) {
		return fmt.Errorf("no client was measured; tried %s", strings.Join(o.harnesses, ", "))
	}
	summary, err := o.ingestPack(in)
	if err != nil {
		return fmt.Errorf("ingest the pack in %s: %w", o.OutputDirectory, err)
	}
	printSummaryWarnings(in, summary)
	if hasWarnings || summary.HasWarnings() {
		return cli.ErrCompletedWithWarnings
	}
	return nil
}

func (o *measureOptions) measureClients(in *invocation) (*pack.Report, error) {
	// While clients run, no signal may end this process before it has terminated them: not even a second Ctrl-C.
	ctx, stop := signal.NotifyContext(in.ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	if o.countExact {
		if o.CountTokensKey = os.Getenv("ANTHROPIC_API_KEY"); o.CountTokensKey == "" {
			in.printWarning("--count-tokens needs $ANTHROPIC_API_KEY, which is not set; tokens are estimated")
		}
	}
	o.ToolVersion = "tokenlake " + cli.GetVersion()
	o.OnLaunch = func(recipe *client.Recipe) {
		if recipe.UsesRealConfig(o.Isolate) {
			in.printWarning("measuring %s with your real configuration: its hooks and MCP servers will run (--isolate avoids that)", recipe.Name)
		} else if !in.quiet {
			in.printWarning("measuring %s", recipe.Name)
		}
	}
	return measure.Run(ctx, o.Options)
}

func (o *measureOptions) ingestPack(in *invocation) (*ingest.Summary, error) {
	writer, err := in.openLake()
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	hostName, _ := os.Hostname() // without one the column is null
	return ingest.Run(in.ctx, writer, ingest.Options{
		DiscoveryOptions: ingest.DiscoveryOptions{
			Adapters: []source.Adapter{subagenttax.Adapter{}}, Paths: map[string][]string{subagenttax.Name: {o.OutputDirectory}},
		},
		Host: cmp.Or(o.host, in.config.Host, hostName), Now: in.Now,
	})
}
