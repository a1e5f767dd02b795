package ingestcmd

import (
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/schedule"
)

func newScheduleStatusCommand(in *invocation, options *scheduleOptions) *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "show the installed job and the time of the last ingest",
		RunE:  in.newRunFunc(options.showStatus),
	}
}

type scheduleStatus struct {
	IsInstalled  bool           `json:"installed"`
	Jobs         []installedJob `json:"jobs"`
	LastIngestAt time.Time      `json:"last_ingest_at,omitzero"`
}

type installedJob struct {
	Scheduler       string          `json:"scheduler"`
	IsActive        bool            `json:"active"`
	RunsThisProgram bool            `json:"runs_this_program"`
	Files           []schedule.File `json:"files"`
}

func (o *scheduleOptions) showStatus(in *invocation, _ []string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	installations, err := o.findInstallations(in)
	if err != nil {
		return err
	}
	status := scheduleStatus{IsInstalled: len(installations) > 0, Jobs: []installedJob{}}
	if l, err := lake.Open(in.config.Lake); err == nil {
		status.LastIngestAt = l.ReadLastIngestTime()
	}
	var warningErr error
	for _, installation := range installations {
		job := installedJob{installation.Scheduler.Name(), installation.Scheduler.IsActive(in.ctx), installation.RunsProgram(program), installation.Files}
		status.Jobs = append(status.Jobs, job)
		if !job.IsActive {
			in.printWarning("%s has not loaded the job; run ingest schedule install again", job.Scheduler)
			warningErr = cli.ErrCompletedWithWarnings
		}
		if !job.RunsThisProgram {
			in.printWarning("the job in %s does not run %s; if the program has moved, run ingest schedule install again", job.Scheduler, program)
			warningErr = cli.ErrCompletedWithWarnings
		}
	}
	if err := in.printResult(status, in.Out, status.writeText); err != nil {
		return err
	}
	return warningErr
}

// findInstallations fails for an unreadable scheduler only if no other one holds the job.
func (o *scheduleOptions) findInstallations(in *invocation) ([]schedule.Installation, error) {
	schedulers, err := listSchedulers(o.schedulerName)
	if err != nil {
		return nil, err
	}
	installations, err := schedule.FindInstallations(in.ctx, schedulers)
	if len(installations) == 0 {
		return nil, err
	}
	return installations, nil
}

func (s scheduleStatus) writeText(document *render.Document) {
	if !s.IsInstalled {
		document.Paragraph("The nightly job is not installed. Run `ingest schedule install` to add it.")
	}
	for _, job := range s.Jobs {
		document.Textf("The nightly job is installed with %s.", job.Scheduler)
		writeScheduleFiles(document, job.Files)
	}
	if !s.LastIngestAt.IsZero() {
		document.Textf("The last ingest finished at %s.", s.LastIngestAt.Local().Format("2006-01-02 15:04"))
	}
}
