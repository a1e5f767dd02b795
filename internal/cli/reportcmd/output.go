package reportcmd

import (
	"bytes"
	"io"
	"os"

	"github.com/tokenlake/tokenlake/internal/cli"
	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

// writeOutput writes a report to standard output, or to the file of --out.
func (in *invocation) writeOutput(output report.Output) error {
	if text, isText := output.Report.(report.Text); isText {
		return in.writeData(text.Write)
	}
	switch in.format {
	case report.FormatJSON:
		return in.writeData(output.WriteJSON)
	case report.FormatHTML:
		return in.writeData(output.BuildDocument().WriteHTML)
	case report.FormatCSV:
		return in.writeData(func(w io.Writer) error { return output.WriteCSV(w, in.tableName) })
	default:
		return in.writePage(output.BuildDocument())
	}
}

func (in *invocation) writesToFile() bool { return in.outputPath != "" && in.outputPath != "-" }

func (in *invocation) writeData(write func(io.Writer) error) error {
	if !in.writesToFile() {
		return write(in.Out)
	}
	var data bytes.Buffer
	if err := write(&data); err != nil {
		return err
	}
	return cli.ReplaceFile(config.ExpandHome(in.outputPath), data.Bytes())
}

// writePage writes new charts before the page and removes old ones after it, so that the page never links to a missing file.
func (in *invocation) writePage(d *render.Document) error {
	if !in.writesToFile() {
		return cli.WriteDocument(in.Out, d)
	}
	path := config.ExpandHome(in.outputPath)
	for _, chart := range d.LinkCharts(path) {
		if err := cli.ReplaceFile(chart.Path, chart.Data); err != nil {
			return err
		}
	}
	if err := in.writeData(d.WriteMarkdown); err != nil {
		return err
	}
	return removeCharts(d.ListOmittedCharts(path))
}

// removeCharts deletes the charts at paths, but no other file that has such a name.
func removeCharts(paths []string) error {
	for _, path := range paths {
		if data, err := os.ReadFile(path); err == nil && render.IsChart(data) {
			if err := os.Remove(path); err != nil {
				return err
			}
		}
	}
	return nil
}
