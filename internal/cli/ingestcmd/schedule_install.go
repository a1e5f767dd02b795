package ingestcmd

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/freshness"
	"github.com/tokenlake/tokenlake/pipeline/ingest"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/schedule"
)

type scheduleInstallOptions struct {
	*scheduleOptions
	jobFlags
	timeOfDay string
}

func newScheduleInstallCommand(in *invocation, shared *scheduleOptions) *cobra.Command {
	options := scheduleInstallOptions{scheduleOptions: shared}
	command := &cobra.Command{
		Use:   "install",
		Short: "add the nightly job to the scheduler, or replace the one that is there",
		RunE:  in.newRunFunc(options.run),
	}
	command.Flags().StringVar(&options.timeOfDay, "at", "03:15", "the local `TIME` at which the job runs")
	options.addJobFlags(command.Flags())
	return command
}

type scheduleInstallResult struct {
	Scheduler string          `json:"scheduler"`
	DryRun    bool            `json:"dry_run"`
	Files     []schedule.File `json:"files"`
	// RemovedFrom names the other schedulers that held the job.
	RemovedFrom []string `json:"removed_from,omitempty"`
}

func (o *scheduleInstallOptions) run(in *invocation, _ []string) error {
	at, err := time.Parse("15:04", strings.TrimSpace(o.timeOfDay))
	if err != nil {
		return cli.NewUsageError("--at is %q: expected a 24-hour time such as 03:15", o.timeOfDay)
	}
	discovery, err := in.buildDiscoveryOptions(in.config)
	if err != nil {
		return err
	}
	job, err := o.buildJob(in)
	if err != nil {
		return err
	}
	if _, err := os.Stat(job.ReportProgram); err != nil {
		return fmt.Errorf("find the report program: %w; pass --report-program FILE", err)
	}
	entry := schedule.Entry{Hour: at.Hour(), Minute: at.Minute(), Args: formatJobCommand(job)}
	if err := entry.Validate(); err != nil {
		return err
	}
	scheduler, err := o.selectScheduler(in)
	if err != nil {
		return err
	}
	if !o.dryRun {
		if err := rememberRoots(in, discovery); err != nil {
			return err
		}
		if err := scheduler.Install(in.ctx, entry); err != nil {
			return err
		}
	}
	result := scheduleInstallResult{Scheduler: scheduler.Name(), DryRun: o.dryRun, Files: scheduler.RenderFiles(entry)}
	if result.RemovedFrom, err = o.removeOtherInstallations(in, scheduler); err != nil {
		return fmt.Errorf("installed the job with %s, but cannot remove the earlier one: %w", scheduler.Name(), err)
	}
	return in.printResult(result, in.Out, func(document *render.Document) {
		outcome := "Installed the job"
		if o.dryRun {
			outcome = "This is a dry run. It would install the job"
		}
		document.Textf("%s with %s, to run every day at %s and write weekly reports to %s.", outcome, result.Scheduler, at.Format("15:04"), job.ReportDirectory)
		if len(result.RemovedFrom) > 0 {
			document.Textf("It replaces the job in %s.", strings.Join(result.RemovedFrom, " and "))
		}
		writeScheduleFiles(document, result.Files)
	})
}

// selectScheduler does not probe a named scheduler in a dry run, so that any platform can print its files.
func (o *scheduleInstallOptions) selectScheduler(in *invocation) (schedule.Scheduler, error) {
	schedulers, err := listSchedulers(o.schedulerName)
	if err != nil {
		return nil, err
	}
	if o.dryRun && len(schedulers) == 1 {
		return schedulers[0], nil
	}
	return schedule.SelectScheduler(in.ctx, schedulers)
}

// removeOtherInstallations keeps the job from running twice after a change of scheduler.
func (o *scheduleInstallOptions) removeOtherInstallations(in *invocation, selected schedule.Scheduler) (names []string, err error) {
	schedulers, err := listSchedulers(anyScheduler)
	if err != nil {
		return nil, err
	}
	installations, _ := schedule.FindInstallations(in.ctx, schedulers) // the user may be denied access to a scheduler that is not in use
	for _, installation := range installations {
		if installation.Scheduler == selected {
			continue
		}
		names = append(names, installation.Scheduler.Name())
		if !o.dryRun {
			if err := installation.Scheduler.Remove(in.ctx); err != nil {
				return nil, err
			}
		}
	}
	return names, nil
}

// rememberRoots saves the roots that this shell's variables name, because the scheduler does not set those variables.
func rememberRoots(in *invocation, discovery ingest.DiscoveryOptions) error {
	w, err := in.openLake()
	if err != nil {
		return err
	}
	defer w.Close()
	state, err := freshness.Load(w.Lake)
	if err != nil {
		return err
	}
	ingest.RememberRoots(discovery, state)
	return state.Save(w)
}
