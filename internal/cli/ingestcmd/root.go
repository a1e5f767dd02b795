// Package ingestcmd is the command line of ingest. Each subcommand has its own file and options struct.
package ingestcmd

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/render"
)

// Program is the ingest executable.
var Program = cli.Program{Name: "ingest", NewCommand: newRootCommand}

// invocation holds the environment, global flags and configuration of one execution.
type invocation struct {
	cli.Environment
	discoveryFlags
	configFlags cli.ConfigFlags
	quiet       bool
	format      string

	ctx    context.Context
	config *config.Config
}

func newRootCommand(environment cli.Environment) *cobra.Command {
	in := &invocation{Environment: environment}
	root := &cobra.Command{
		Use: "ingest",
		Long: "ingest copies the usage in your coding agents' logs into a Parquet lake, each call once and without any text.\n" +
			"Without a command, it reads what is new in every source.",
	}
	flags := root.PersistentFlags()
	in.addDiscoveryFlags(flags)
	flags.BoolVarP(&in.quiet, "quiet", "q", false, "print only warnings and errors")
	cli.ChoiceVar(flags, &in.format, "format", "the output format", "text", "json")
	in.configFlags.AddFlags(flags)
	cli.SetDefaultCommand(root, newReadCommand(in))
	root.AddCommand(
		newSourcesCommand(in),
		newScheduleCommand(in),
		newVerifyCommand(in),
		newImportCommand(in),
		newExportCommand(in),
		newPricesCommand(in),
		newMeasureCommand(in),
	)
	return root
}

// newRunFunc returns a cobra RunE function that loads the configuration and then calls run.
func (in *invocation) newRunFunc(run func(in *invocation, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) (err error) {
		in.ctx = command.Context()
		if in.config, err = in.configFlags.LoadConfig(); err != nil {
			return err
		}
		if err = run(in, args); errors.Is(err, lake.ErrDamaged) {
			return fmt.Errorf("%w; run `ingest verify --repair`, and then `ingest`", err)
		}
		return err
	}
}

// printResult writes result as a JSON object with a meta key under --format json.
// Otherwise it writes the document that writeText builds to textStream, unless --quiet is set.
func (in *invocation) printResult(result any, textStream io.Writer, writeText func(*render.Document)) error {
	meta := render.Object{{Key: "json_version", Value: render.JSONVersion}}
	return in.printWithoutMeta(render.Merged{render.Object{{Key: "meta", Value: meta}}, result}, textStream, writeText)
}

// printWithoutMeta is printResult for a result that is a JSON array.
func (in *invocation) printWithoutMeta(result any, textStream io.Writer, writeText func(*render.Document)) error {
	if in.format == "json" {
		return render.WriteJSON(in.Out, result)
	}
	if in.quiet {
		return nil
	}
	var document render.Document
	writeText(&document)
	return cli.WriteDocument(textStream, &document)
}

// printWarning writes one line to stderr, even under --quiet.
func (in *invocation) printWarning(format string, args ...any) {
	fmt.Fprintln(in.Err, "ingest: "+render.Printable(fmt.Sprintf(format, args...)))
}

func (in *invocation) warnAboutMissingFiles(names []string) {
	for _, name := range names {
		in.printWarning("%s was deleted or replaced, and its rows have not been restored; run `ingest verify`", name)
	}
}

// openLake opens the lake for writing, and creates it if necessary. It blocks while another ingest holds the lock.
func (in *invocation) openLake() (*lake.Writer, error) {
	return lake.OpenWriter(in.ctx, in.config.Lake, in.newWriterOptions())
}

func (in *invocation) newWriterOptions() lake.WriterOptions {
	return lake.WriterOptions{OnWait: func() {
		if !in.quiet {
			in.printWarning("waiting for another ingest to finish with %s", in.config.Lake)
		}
	}}
}

// openExistingLake is like openLake, but fails if the lake does not exist.
func (in *invocation) openExistingLake() (*lake.Writer, error) {
	if _, err := lake.Open(in.config.Lake); err != nil {
		return nil, err
	}
	return in.openLake()
}
