package ingestcmd

import (
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/measure"
	"github.com/tokenlake/tokenlake/pipeline/measure/pack"
	"github.com/tokenlake/tokenlake/pipeline/render"
)

// listedClient is a row of "ingest measure --list".
type listedClient struct {
	Harness    string `json:"harness"`
	Variant    string `json:"variant,omitempty"`
	Status     string `json:"status"`
	Executable string `json:"executable,omitempty"`
	Reason     string `json:"reason,omitempty"`
}

func (o *measureOptions) listClients(in *invocation) error {
	var clients []listedClient
	for _, recipe := range o.Recipes {
		c := listedClient{Harness: recipe.Name, Variant: recipe.Variant(o.Isolate)}
		c.Executable, c.Status, c.Reason = measure.CheckClient(recipe)
		clients = append(clients, c)
	}
	return in.printResult(render.Object{{Key: "rows", Value: clients}}, in.Out, func(d *render.Document) {
		render.Table(d, clients,
			render.NewTextColumn("Harness", func(c listedClient) string { return c.Harness }),
			render.NewTextColumn("Variant", func(c listedClient) string { return c.Variant }),
			render.NewTextColumn("Status", func(c listedClient) string { return c.Status }),
			render.NewTextColumn("Executable or reason", func(c listedClient) string { return c.Executable + c.Reason }))
	})
}

// warnAboutMeasurements prints a warning for every failure in rows, and reports whether there was one.
func warnAboutMeasurements(in *invocation, rows []pack.Row) (hasWarnings bool) {
	for _, row := range rows {
		warn := func(message string) {
			in.printWarning("%s: %s", row.Harness, message)
			hasWarnings = true
		}
		if row.Reason != "" && row.Status != pack.StatusUnmeasurable {
			warn(row.Reason)
			if row.HarnessSaid != "" {
				warn("the client printed: " + strings.Join(slices.Compact([]string{row.HarnessSaid, row.HarnessSaidLast}), " [...] "))
			}
		}
		if row.Tokens != nil && row.Tokens.CountTokensError != "" {
			warn("tokens are estimated: " + row.Tokens.CountTokensError)
		}
		for _, subagent := range row.Subagents {
			if subagent.Primary == nil {
				warn("the subagent type " + subagent.AgentType + " sent no request")
			}
		}
	}
	return hasWarnings
}

func writeMeasurements(d *render.Document, report *pack.Report, directory string) {
	var rows []pack.Row
	var notes []render.Markdown
	for _, row := range report.Rows {
		rows = append(rows, row)
		for _, subagent := range row.Subagents {
			if subagent.Primary != nil {
				rows = append(rows, pack.Row{Harness: row.Harness, Variant: "subagent " + subagent.AgentType, Status: row.Status, Primary: subagent.Primary})
			}
		}
		if row.Status == pack.StatusUnmeasurable {
			notes = append(notes, render.Textf("%s.", row.Reason))
		}
	}
	newSizeColumn := func(header string, getSize func(*pack.Request) *int64) render.Column[pack.Row] {
		return render.NewNumberColumn(header, func(row pack.Row) string {
			if row.Primary == nil {
				return render.Unknown
			}
			return render.FormatOptional(getSize(row.Primary), render.FormatCount)
		})
	}
	render.Table(d, rows,
		render.NewTextColumn("Harness", func(row pack.Row) string { return row.Harness }),
		render.NewTextColumn("Variant", func(row pack.Row) string { return row.Variant }),
		render.NewTextColumn("Status", func(row pack.Row) string { return row.Status }),
		newSizeColumn("System", func(r *pack.Request) *int64 { return r.SystemChars }),
		newSizeColumn("Schemas", func(r *pack.Request) *int64 { return r.ToolsChars }),
		newSizeColumn("Tools", func(r *pack.Request) *int64 { return r.ToolsCount }),
		newSizeColumn("On demand", func(r *pack.Request) *int64 { return new(int64(len(r.DeferredTools))) }),
		newSizeColumn("Request", func(r *pack.Request) *int64 { return r.TotalChars }),
		render.NewNumberColumn("Tokens", func(row pack.Row) string {
			if row.Tokens == nil {
				return ""
			}
			return pack.FormatTokens(*row.Tokens.Tokens, row.Tokens.Basis)
		}),
		render.NewTextColumn("Spread", func(row pack.Row) string {
			if row.Trials <= 1 || row.Spread == nil {
				return ""
			}
			return render.FormatCount(row.Spread.MinChars) + " to " + render.FormatCount(row.Spread.MaxChars)
		}))
	d.Bullets(append(notes,
		render.Textf("Sizes are in characters, and `est` assumes %v characters per token.", report.Calibration.CharsPerToken),
		"Only `real config` includes your plugins and instructions. The other variants are lower bounds.")...)
	d.Lead("The pack is in "+directory+".", "It contains your instructions as text. Run `report prefix` for the components.")
}
