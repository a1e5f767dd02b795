package ingestcmd

import (
	"github.com/spf13/cobra"

	"github.com/tokenlake/tokenlake/pipeline/render"
)

func newScheduleRemoveCommand(in *invocation, options *scheduleOptions) *cobra.Command {
	return &cobra.Command{
		Use:   "remove",
		Short: "remove the nightly job, and keep the lake and the reports",
		RunE:  in.newRunFunc(options.removeJob),
	}
}

type scheduleRemoveResult struct {
	DryRun      bool     `json:"dry_run"`
	RemovedFrom []string `json:"removed_from"`
}

func (o *scheduleOptions) removeJob(in *invocation, _ []string) error {
	installations, err := o.findInstallations(in)
	if err != nil {
		return err
	}
	result := scheduleRemoveResult{DryRun: o.dryRun, RemovedFrom: []string{}}
	for _, installation := range installations {
		result.RemovedFrom = append(result.RemovedFrom, installation.Scheduler.Name())
		if !o.dryRun {
			if err := installation.Scheduler.Remove(in.ctx); err != nil {
				return err
			}
		}
	}
	return in.printResult(result, in.Out, func(document *render.Document) {
		if len(installations) == 0 {
			document.Paragraph("The nightly job is not installed, so there is nothing to remove.")
		}
		for _, installation := range installations {
			if o.dryRun {
				document.Textf("This is a dry run. It would remove the nightly job from %s:", installation.Scheduler.Name())
				writeScheduleFiles(document, installation.Files)
			} else {
				document.Textf("Removed the nightly job from %s.", installation.Scheduler.Name())
			}
		}
	})
}
