package ingestcmd

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/freshness"
	"github.com/tokenlake/tokenlake/pipeline/ingest"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/render"
)

type sourcesOptions struct {
	forgetPath string
}

func newSourcesCommand(in *invocation) *cobra.Command {
	var options sourcesOptions
	command := &cobra.Command{
		Use:   "sources",
		Short: "list the paths that ingest searches and the logs in them, without reading the logs",
		RunE:  in.newRunFunc(options.run),
	}
	command.Flags().StringVar(&options.forgetPath, "forget", "", "forget the remembered or missing paths at or below this `DIR`; their rows stay in the lake")
	return command
}

// rootRow is a row of the output of ingest sources.
type rootRow struct {
	Source       string    `json:"source"`
	Path         string    `json:"path"`
	Exists       bool      `json:"exists"`
	FileCount    int       `json:"files"`
	ByteCount    int64     `json:"bytes"`
	NewestLogAt  time.Time `json:"newest,omitzero"`
	IsRemembered bool      `json:"remembered"`
	MissingSince time.Time `json:"missing_since,omitzero"`
}

func (o *sourcesOptions) run(in *invocation, _ []string) error {
	discovery, err := in.buildDiscoveryOptions(in.config)
	if err != nil {
		return err
	}
	if o.forgetPath != "" {
		return o.forgetRoots(in, discovery)
	}
	hasWarnings := false
	state, err := loadSourceState(in.config.Lake)
	if err != nil {
		in.printWarning("cannot read the remembered paths: %s", err)
		state, hasWarnings = &freshness.State{}, true
	}
	results := ingest.Discover(discovery, state)
	rows := []rootRow{}
	for _, result := range results {
		for _, stats := range result.SummarizeRoots() {
			row := rootRow{
				Source: result.Adapter.Describe().Name, Path: stats.Path, Exists: stats.Exists,
				FileCount: stats.FileCount, ByteCount: stats.ByteCount, NewestLogAt: stats.NewestLogAt,
			}
			if root := state.FindRoot(row.Source, row.Path); root != nil {
				row.IsRemembered, row.MissingSince = root.IsRemembered, root.MissingSince
			}
			rows = append(rows, row)
		}
		for _, failure := range result.Failures {
			in.printWarning("cannot read %s: %s", failure.Path, failure.Err)
			hasWarnings = true
		}
	}
	err = in.printWithoutMeta(rows, in.Out, func(document *render.Document) {
		render.Table(document, rows,
			render.NewTextColumn("Source", func(row rootRow) string { return row.Source }),
			render.NewNoWrapColumn("Path", func(row rootRow) string { return row.Path }),
			render.NewTextColumn("Found", rootRow.formatContents))
	})
	if err == nil && hasWarnings {
		return cli.ErrCompletedWithWarnings
	}
	return err
}

// loadSourceState returns an empty state if there is no lake yet.
func loadSourceState(lakeDirectory string) (*freshness.State, error) {
	l, err := lake.Open(lakeDirectory)
	if errors.Is(err, lake.ErrNoLake) {
		return &freshness.State{}, nil
	} else if err != nil {
		return nil, err
	}
	return freshness.Load(l)
}

func (r rootRow) formatContents() string {
	text := "absent"
	switch {
	case r.FileCount > 0:
		text = render.FormatPlural(r.FileCount, "file") + ", " + render.FormatBytes(r.ByteCount) + ", newest " + r.NewestLogAt.Format(time.DateOnly)
	case r.Exists:
		text = "nothing to read"
	case !r.MissingSince.IsZero():
		text = "missing since " + r.MissingSince.Local().Format(time.DateOnly)
	}
	if r.IsRemembered {
		text += " (remembered)"
	}
	return text
}

func (o *sourcesOptions) forgetRoots(in *invocation, discovery ingest.DiscoveryOptions) error {
	path, err := resolvePath(o.forgetPath)
	if err != nil {
		return err
	}
	w, err := in.openExistingLake()
	if err != nil {
		return err
	}
	defer w.Close()
	state, err := freshness.Load(w.Lake)
	if err != nil {
		return err
	}
	var result struct {
		Paths []string `json:"forgotten"`
	}
	for _, adapter := range discovery.Adapters {
		result.Paths = append(result.Paths, state.ForgetRoots(adapter.Describe().Name, path)...)
	}
	if len(result.Paths) == 0 {
		return cli.NewUsageError("--forget %s: the lake has no remembered or missing path at or below it; ingest sources lists them", path)
	}
	if err := state.Save(w); err != nil {
		return err
	}
	return in.printResult(result, in.Out, func(document *render.Document) {
		document.Textf("Forgot %s:", render.FormatPlural(len(result.Paths), "path"))
		document.Code(result.Paths...)
		document.Paragraph("If an environment variable still names a path, the next ingest remembers it again.")
	})
}
