package ingestcmd

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tokenlake/tokenlake/pipeline/schedule"
)

const defaultPricesSource = "https://models.dev/api.json"

// jobFlags holds the flags that define the nightly job.
type jobFlags struct {
	reportDirectory, reportProgram, pricesSource string
	updatePrices                                 bool
}

func (f *jobFlags) addJobFlags(flags *pflag.FlagSet) {
	flags.StringVar(&f.reportDirectory, "report-dir", "~/tokenlake-reports", "write one report per week to this `DIR`")
	flags.StringVar(&f.reportProgram, "report-program", "", "the report program's `FILE` (default: report, in the directory of ingest)")
	flags.BoolVar(&f.updatePrices, "update-prices", false, "also download and import prices from "+defaultPricesSource)
	flags.StringVar(&f.pricesSource, "prices-from", "", "also import prices from this `FILE|URL`")
}

// buildJob makes every path absolute, because a scheduler has its own working directory and environment.
func (f *jobFlags) buildJob(in *invocation) (job schedule.Job, err error) {
	if job.IngestProgram, err = os.Executable(); err != nil {
		return job, err
	}
	resolve := func(path string) string {
		resolved, resolveErr := resolvePath(path)
		err = cmp.Or(err, resolveErr)
		return resolved
	}
	job.ReportProgram = resolve(cmp.Or(f.reportProgram, filepath.Join(filepath.Dir(job.IngestProgram), "report")))
	job.ReportDirectory = resolve(f.reportDirectory)
	switch {
	case strings.Contains(f.pricesSource, "://"):
		job.PricesSource = f.pricesSource
	case f.pricesSource != "":
		job.PricesSource = resolve(f.pricesSource)
	case f.updatePrices:
		job.PricesSource = defaultPricesSource
	}
	// A lake that the config file names is not passed, so that the job follows later edits of that file.
	if in.configFlags.LakeDirectory != "" || os.Getenv("TOKENLAKE_DIR") != "" {
		job.ConfigArgs = []string{"--lake", resolve(in.config.Lake)}
	}
	if in.configFlags.ConfigFile != "" {
		job.ConfigArgs = append(job.ConfigArgs, "--config", resolve(in.configFlags.ConfigFile))
	}
	for _, home := range in.homes {
		job.IngestArgs = append(job.IngestArgs, "--home", resolve(home))
	}
	if len(in.sources) > 0 {
		job.IngestArgs = append(job.IngestArgs, "--source", strings.Join(in.sources, ","))
	}
	for _, value := range in.paths {
		sourceName, path, parseErr := parsePathFlag(value)
		err = cmp.Or(err, parseErr)
		job.IngestArgs = append(job.IngestArgs, "--path", sourceName+"="+path)
	}
	return job, err
}

// formatJobCommand returns the command line from which buildJob builds job again.
func formatJobCommand(job schedule.Job) []string {
	args := []string{job.IngestProgram, "schedule", "run", "--quiet", "--report-program", job.ReportProgram, "--report-dir", job.ReportDirectory}
	if job.PricesSource != "" {
		args = append(args, "--prices-from", job.PricesSource)
	}
	return slices.Concat(args, job.ConfigArgs, job.IngestArgs)
}
