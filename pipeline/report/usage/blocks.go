package usage

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// Block is a row of the view blocks.
type Block struct {
	User            string    `json:"user,omitempty"`
	StartedAt       time.Time `json:"started_at"`
	EndsAt          time.Time `json:"ends_at"`
	IsActive        bool      `json:"is_active"`
	FirstCallAt     time.Time `json:"first_call_at"`
	LastCallAt      time.Time `json:"last_call_at"`
	Models          string    `json:"models"`
	TokensPerMinute *float64  `json:"tokens_per_minute"`
	USDPerHour      *float64  `json:"usd_per_hour"`
	// The following three are null unless the window is open.
	MinutesLeft     *float64 `json:"minutes_left"`
	ProjectedTokens *int64   `json:"projected_tokens"`
	ProjectedUSD    *float64 `json:"projected_usd"`

	report.Totals
	IsResetLogged bool `json:"is_reset_logged"`
}

// BlocksOptions configures LoadBlocks.
type BlocksOptions struct {
	OnlyActive bool
	Top        uint // 0 for all
}

// BlocksReport lists Claude's five-hour windows.
type BlocksReport struct {
	Count  int     `json:"block_count"`
	Blocks []Block `json:"blocks"`
	report.Warnings

	options BlocksOptions
}

// blockDuration is the longest that a window stays open.
const blockDuration = 5 * time.Hour

// LoadBlocks returns the report blocks.
func LoadBlocks(ctx context.Context, session *warehouse.Session, options BlocksOptions) (*BlocksReport, error) {
	if options.OnlyActive {
		session = session.WithPeriod(warehouse.Period{Since: session.Now.Add(-blockDuration)})
	}
	return loadBlocks(ctx, session, options)
}

// LoadActiveBlocks returns the open window of each user. The session's period must include the last five hours.
func LoadActiveBlocks(ctx context.Context, session *warehouse.Session) ([]Block, error) {
	r, err := loadBlocks(ctx, session, BlocksOptions{OnlyActive: true})
	return r.Blocks, err
}

func loadBlocks(ctx context.Context, session *warehouse.Session, options BlocksOptions) (*BlocksReport, error) {
	rows, err := warehouse.QueryRows[struct {
		Block
		Count       int      `db:"block_count"`
		UnpricedPct *float64 `db:"period_unpriced_pct"`
	}](ctx, session, "usage/blocks", options)
	r := &BlocksReport{Blocks: []Block{}, options: options}
	for _, row := range rows {
		r.Count, r.Blocks, r.Notices = row.Count, append(r.Blocks, row.Block), report.ListUnpricedNotices(row.UnpricedPct)
	}
	return r, err
}

// ListCSVTables implements report.Report.
func (r *BlocksReport) ListCSVTables() []render.CSVTable {
	return []render.CSVTable{render.NewCSVTable(r.Blocks)}
}

// WriteMarkdown implements report.Report.
func (r *BlocksReport) WriteMarkdown(d *render.Document) {
	d.Title("Claude's five-hour windows")
	switch {
	case r.Count > 0:
		writeBlocks(d, r.Blocks, r.Count)
	case r.options.OnlyActive:
		d.Paragraph("No window is open, as of the last `ingest`.")
	default:
		d.Paragraph("No Claude Code calls match. Run `ingest` to fill the lake, or widen the filters.")
	}
}

func writeBlocks(d *render.Document, blocks []Block, count int) {
	render.Table(d, blocks, slices.Concat([]render.Column[Block]{
		render.NewTextColumn("Window", Block.formatLabel),
		render.NewTextColumn("User", func(b Block) string { return b.User }),
		render.NewTextColumn("Models", func(b Block) string { return strings.ReplaceAll(b.Models, "claude-", "") }),
		report.NewCallsColumn[Block](), report.NewTokensColumn[Block](),
	}, report.NewCostColumns(blocks), []render.Column[Block]{
		render.NewNumberColumn("Tokens/min", func(b Block) string {
			return render.FormatOptional(b.TokensPerMinute, func(rate float64) string { return render.FormatTokens(int64(rate + 0.5)) })
		}),
		render.NewNumberColumn("Cost/hour", func(b Block) string { return render.FormatOptional(b.USDPerHour, render.FormatUSD) }),
	})...)
	for _, b := range blocks {
		if b.IsActive {
			d.Paragraph(b.describeProjection()...)
		}
	}
	var truncationNote render.Markdown
	if len(blocks) < count {
		truncationNote = render.Textf("These are the newest %d of %s; `--top 0` lists all.", len(blocks), render.FormatPlural(count, "window"))
	}
	d.Paragraph(truncationNote, "Unless Claude Code logged its reset time, a window is inferred from the calls; other use of the account can open it earlier.",
		report.ListPriceNote)
}

func (b Block) formatLabel() string {
	label := report.FormatDateTime(b.StartedAt) + " to " + b.EndsAt.Format("15:04")
	if b.IsActive {
		label += " (open)"
	}
	return label
}

// describeProjection describes the rest of an open window.
func (b Block) describeProjection() []render.Markdown {
	window := "The open window"
	if b.User != "" {
		window += " of " + b.User
	}
	sentences := []render.Markdown{render.Textf("%s closes at %s, in %s.",
		window, b.EndsAt.Format("15:04"), report.FormatMinutes(*b.MinutesLeft))}
	if b.ProjectedTokens != nil {
		projection := render.FormatTokens(*b.ProjectedTokens) + " tokens"
		if b.ProjectedUSD != nil {
			projection += " and " + render.FormatUSD(*b.ProjectedUSD)
		}
		sentences = append(sentences, render.Textf("At this rate it will reach %s.", projection))
	}
	return sentences
}
