package coverage

import (
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

// UnmatchedPriceRow is a row of unmatched_price_rows.
type UnmatchedPriceRow struct {
	Line int64  `json:"price_line"`
	Name string `json:"name"`
}

func (r *Report) writeUnmatchedPriceRows(d *render.Document) {
	if len(r.UnmatchedPriceRows) == 0 {
		return
	}
	d.Section("Unused price rows")
	d.Paragraph("These rows of your prices file match no model in the price table or in the logs. Check their spelling.")
	render.Table(d, r.UnmatchedPriceRows,
		render.NewTextColumn("Model", func(row UnmatchedPriceRow) string { return row.Name }),
		render.NewTextColumn("File and line", func(row UnmatchedPriceRow) string { return report.FormatFileLine(r.pricesFile, &row.Line) }))
}
