package ingestcmd

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tokenlake/tokenlake/internal/cli"
)

type scheduleRunOptions struct {
	*scheduleOptions
	jobFlags
}

func newScheduleRunCommand(in *invocation, shared *scheduleOptions) *cobra.Command {
	options := scheduleRunOptions{scheduleOptions: shared}
	command := &cobra.Command{
		Use:   "run",
		Short: "run the nightly job now; this is the command that the scheduler runs",
		RunE:  in.newRunFunc(options.run),
	}
	options.addJobFlags(command.Flags())
	return command
}

// run continues after a step fails, so that a failed ingest or download does not prevent the report.
func (o *scheduleRunOptions) run(in *invocation, _ []string) error {
	job, err := o.buildJob(in)
	if err != nil {
		return err
	}
	now := in.Now().Local()
	if zone, err := time.LoadLocation(in.config.TimeZone); err == nil && in.config.TimeZone != "" { // the report step rejects an unknown zone
		now = now.In(zone)
	}
	var failures []string
	var warningErr error
	for _, step := range job.ListSteps(now) {
		if o.dryRun {
			fmt.Fprintf(in.Out, "%q\n", step.Args)
			continue
		}
		switch exitCode, err := step.Run(in.ctx, in.Err); {
		case err != nil:
			failures = append(failures, err.Error())
		case exitCode == cli.ExitWarnings:
			warningErr = cli.ErrCompletedWithWarnings
		case exitCode != cli.ExitSuccess:
			failures = append(failures, fmt.Sprintf("the %s step exited with %d", step.Name, exitCode))
		}
	}
	if len(failures) > 0 {
		return fmt.Errorf("the nightly job failed: %s", strings.Join(failures, "; "))
	}
	return warningErr
}
