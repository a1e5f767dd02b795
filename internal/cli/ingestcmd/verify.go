package ingestcmd

import (
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/render"
)

type verifyOptions struct {
	repair bool
}

func newVerifyCommand(in *invocation) *cobra.Command {
	var options verifyOptions
	command := &cobra.Command{
		Use:   "verify",
		Short: "check the lake's files, keys and format, and print how to repair each problem",
		RunE:  in.newRunFunc(options.run),
	}
	command.Flags().BoolVar(&options.repair, "repair", false, "quarantine damaged files, merge unlisted files by key, and acknowledge reported losses")
	return command
}

type verifyOutput struct {
	Lake string `json:"lake"`
	*lake.VerifyResult
	Repaired []lake.Problem `json:"repaired,omitempty"`

	isTeam bool
}

func (o *verifyOptions) run(in *invocation, _ []string) error {
	l, err := lake.Open(in.config.Lake)
	if err != nil {
		return err
	}
	output := verifyOutput{Lake: l.Dir, isTeam: l.Team != nil}
	if o.repair {
		if output.Repaired, err = lake.Repair(in.ctx, l.Dir, in.newWriterOptions()); err != nil {
			return err
		}
		if l, err = lake.Open(l.Dir); err != nil { // the repair may have migrated the format
			return err
		}
	}
	if output.VerifyResult, err = l.Verify(in.ctx); err != nil {
		return err
	}
	if o.repair { // the remaining losses are left to the next ingest, which reports those that it cannot restore
		output.Problems = slices.DeleteFunc(output.Problems, func(p lake.Problem) bool { return p.Kind == lake.ProblemMissing })
	}
	stream := in.Out
	if in.quiet && len(output.Problems)+len(output.Repaired) > 0 {
		in.quiet, stream = false, in.Err
	}
	if err := in.printResult(output, stream, output.writeText); err != nil || len(output.Problems) == 0 {
		return err
	}
	return cli.ErrCompletedWithWarnings
}

func (o verifyOutput) writeText(d *render.Document) {
	if len(o.Repaired) > 0 {
		d.Textf("Repaired %s:", render.FormatPlural(len(o.Repaired), "problem"))
		writeProblems(d, o.Repaired)
		if hasProblemKind(o.Repaired, lake.ProblemDamaged, lake.ProblemStray) {
			d.Paragraph("The quarantined files are in:")
			d.Code(filepath.Join(o.Lake, lake.DamagedDir))
		}
		d.Paragraph("Now run `ingest`, which restores lost rows from the logs. Rows whose logs have expired can be restored only from a backup, with `ingest import BACKUP`.")
	}
	checked := render.Textf("Checked %s with %s, of format version %d.", render.FormatPlural(o.Files, "file"), render.FormatPlural(o.Rows, "row"), o.FormatVersion)
	if len(o.Problems) == 0 {
		d.Paragraph(checked, "Every file is intact, and every key is unique.")
		return
	}
	d.Paragraph(checked, render.Textf("Found %s:", render.FormatPlural(len(o.Problems), "problem")))
	writeProblems(d, o.Problems)
	d.Paragraph("What to do:")
	instructions := lakeRepairInstructions
	if o.isTeam {
		instructions = teamRepairInstructions
	}
	var texts []render.Markdown
	for _, instruction := range instructions {
		if hasProblemKind(o.Problems, instruction.kinds...) {
			texts = append(texts, instruction.text)
		}
	}
	d.Bullets(texts...)
}

func writeProblems(d *render.Document, problems []lake.Problem) {
	var lines []string
	for _, p := range problems {
		lines = append(lines, p.Kind+": "+p.Path+": "+p.Detail)
	}
	d.Code(lines...)
}

func hasProblemKind(problems []lake.Problem, kinds ...string) bool {
	return slices.ContainsFunc(problems, func(p lake.Problem) bool { return slices.Contains(kinds, p.Kind) })
}

// repairInstruction is printed if there is a problem of one of its kinds.
type repairInstruction struct {
	kinds []string
	text  render.Markdown
}

var lakeRepairInstructions = []repairInstruction{
	{[]string{lake.ProblemUnreadable}, "Fix the permissions or the disk of each unreadable file, and run `ingest verify` again."},
	{[]string{lake.ProblemNewerFormat}, "Upgrade tokenlake."},
	{[]string{lake.ProblemDamaged, lake.ProblemStray}, "`ingest verify --repair` moves damaged and stray files to the lake's `_damaged` directory. It deletes nothing."},
	{
		[]string{lake.ProblemUnlisted, lake.ProblemChanged, lake.ProblemDuplicateKeys, lake.ProblemMissingColumns},
		"`ingest` merges unlisted and changed files by key, and adds their missing columns as nulls.",
	},
	{
		[]string{lake.ProblemDamaged, lake.ProblemMissing, lake.ProblemChanged},
		"`ingest` restores the lost rows whose logs still exist, and `ingest import BACKUP` restores those in a backup of the lake.",
	},
	{[]string{lake.ProblemMissing}, "If rows are still missing after that, `ingest verify --repair` acknowledges the loss and ends this warning."},
}

var teamRepairInstructions = []repairInstruction{
	{[]string{lake.ProblemNewerFormat}, "Upgrade tokenlake."},
	{
		[]string{lake.ProblemUnreadable, lake.ProblemDamaged, lake.ProblemIncomplete, lake.ProblemDuplicateKeys, lake.ProblemMissingColumns},
		"Copy the export again, or have its owner create a new one.",
	},
	{[]string{lake.ProblemStray}, "Reports skip stray files, but other tools would count them. Unless a copy is in progress, delete them."},
}
