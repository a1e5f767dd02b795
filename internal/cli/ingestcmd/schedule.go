package ingestcmd

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/schedule"
)

const anyScheduler = "auto"

// scheduleOptions holds the flags that the subcommands of schedule share.
type scheduleOptions struct {
	schedulerName string
	dryRun        bool
}

func newScheduleCommand(in *invocation) *cobra.Command {
	var options scheduleOptions
	command := &cobra.Command{
		Use:   "schedule",
		Short: "run ingest every night and write weekly reports, with cron, systemd or launchd",
		RunE: func(*cobra.Command, []string) error {
			return cli.NewUsageError("schedule needs a command: install, status or remove")
		},
	}
	flags := command.PersistentFlags()
	cli.ChoiceVar(flags, &options.schedulerName, "scheduler", "the scheduler's `NAME`: "+strings.Join(schedule.Names, ", "),
		append([]string{anyScheduler}, schedule.Names...)...)
	flags.BoolVarP(&options.dryRun, "dry-run", "n", false, "print what would be written, removed or run, and change nothing")
	command.AddCommand(
		newScheduleInstallCommand(in, &options),
		newScheduleStatusCommand(in, &options),
		newScheduleRemoveCommand(in, &options),
		newScheduleRunCommand(in, &options),
	)
	return command
}

// listSchedulers returns the scheduler called name, or all of them for anyScheduler.
func listSchedulers(name string) ([]schedule.Scheduler, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, fmt.Errorf("locate the scheduler's files: %w", err)
	}
	return slices.DeleteFunc(schedule.NewSchedulers(home), func(scheduler schedule.Scheduler) bool {
		return name != anyScheduler && name != scheduler.Name()
	}), nil
}

func writeScheduleFiles(document *render.Document, files []schedule.File) {
	for _, file := range files {
		document.Code(append([]string{"# " + file.Path}, strings.Split(strings.TrimSuffix(file.Content, "\n"), "\n")...)...)
	}
}
