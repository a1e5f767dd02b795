package cache

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// Break is a row of the view cache_breaks.
type Break struct {
	Source                  string    `json:"source"`
	SessionID               string    `json:"session_id"`
	AgentID                 string    `json:"agent_id"`
	AgentType               string    `json:"agent_type"`
	EventID                 string    `json:"event_id"`
	OccurredAt              time.Time `json:"occurred_at"`
	Project                 string    `json:"project"`
	Model                   string    `json:"model_name"`
	PreviousModel           string    `json:"previous_model"`
	Cause                   string    `json:"cause"`
	Causes                  string    `json:"causes"` // joined by commas
	GapSeconds              *float64  `json:"gap_seconds"`
	PreviousCacheReadTokens int64     `json:"previous_cache_read_tokens"`
	PreviousCachedTokens    *int64    `json:"previous_cached_tokens"`
	CacheMissReason         string    `json:"cache_miss_reason"`
	CacheReadTokens         int64     `json:"cache_read_tokens"`
	DropTokens              int64     `json:"drop_tokens"`
	LostTokens              int64     `json:"lost_tokens"`
	CostUSD                 *float64  `json:"cost_usd"`
	FoundIn                 string    `json:"found_in"`
	IsUntrusted             bool      `json:"is_untrusted"`
	File                    string    `json:"file"`
	Line                    *int64    `json:"line"`
}

// BreakTotals holds the columns of the SQL macro compute_break_totals.
type BreakTotals struct {
	Period         string   `json:"period,omitempty"`
	BreakCount     int64    `json:"breaks"`
	UntrustedCount int64    `json:"untrusted_breaks"`
	UnpricedCount  int64    `json:"unpriced_breaks"`
	LostTokens     int64    `json:"lost_tokens"`
	CostUSD        *float64 `json:"cost_usd"`
}

// BreakCause is a row of the view cache_break_causes.
type BreakCause struct {
	Cause      string   `json:"cause"`
	BreakCount int64    `json:"breaks"`
	SharePct   float64  `json:"share_pct"`
	LostTokens int64    `json:"lost_tokens"`
	CostUSD    *float64 `json:"cost_usd"`
	Remedy     string   `json:"remedy"`
	IsAdvised  bool     `json:"is_advised"`
}

// Advice is what to do about a cause that is common enough to act on.
type Advice struct {
	Remedy string `json:"remedy"`
	Text   string `json:"text"`
}

// Breaks is the report on cache breaks.
type Breaks struct {
	Total   BreakTotals   `json:"total"`
	Causes  []BreakCause  `json:"causes"`
	Advice  []Advice      `json:"advice"`
	Periods []BreakTotals `json:"periods,omitzero"`
	Latest  []Break       `json:"breaks,omitzero"`

	period string
}

// BreaksOptions configures LoadBreaks.
type BreaksOptions struct {
	Period                  string // day, week or month
	ShowLatest, ShowHistory bool
	Top                     uint // of the latest breaks; 0 for all
}

// breakSelection is the data of the query cache/breaks.
type breakSelection struct {
	ByCost bool
	Top    uint
}

// LoadBreaks returns the report on cache breaks.
func LoadBreaks(ctx context.Context, session *warehouse.Session, options BreaksOptions) (*Breaks, error) {
	b := &Breaks{Advice: []Advice{}, period: options.Period}
	var total *BreakTotals
	var group errgroup.Group
	warehouse.LoadRow(ctx, &group, session, &total, "cache/break_total", nil)
	warehouse.LoadRows(ctx, &group, session, &b.Causes, "cache/break_causes", nil)
	if options.ShowHistory {
		warehouse.LoadRows(ctx, &group, session, &b.Periods, "cache/break_periods", options)
	}
	if options.ShowLatest {
		warehouse.LoadRows(ctx, &group, session, &b.Latest, "cache/breaks", breakSelection{Top: options.Top})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	b.Total = *total
	for _, cause := range b.Causes {
		if advice := (Advice{cause.Remedy, causeTexts[cause.Remedy].advice}); cause.IsAdvised && advice.Text != "" && !slices.Contains(b.Advice, advice) {
			b.Advice = append(b.Advice, advice)
		}
	}
	return b, nil
}

// ListCSVTables implements report.Report.
func (b *Breaks) ListCSVTables() []render.CSVTable {
	causes := render.NewCSVTable(b.Causes)
	tables := []render.CSVTable{causes, causes.MarkOptional("causes")}
	if b.Latest != nil {
		tables[0] = render.NewCSVTable(b.Latest)
	}
	if b.Periods != nil {
		tables = append(tables, render.NewCSVTable(b.Periods).MarkOptional("periods"))
	}
	return tables
}

// WriteMarkdown implements report.Report.
func (b *Breaks) WriteMarkdown(d *render.Document) {
	d.Title("Cache breaks")
	d.Paragraph(b.Total.describe()...)
	render.Table(d, b.Causes,
		render.NewTextColumn("Likely cause", func(c BreakCause) string { return FormatCause(c.Cause) }),
		render.NewNumberColumn("Breaks", func(c BreakCause) string { return render.FormatCount(c.BreakCount) }),
		render.NewNumberColumn("Share", func(c BreakCause) string { return render.FormatPercent(c.SharePct) }),
		render.NewNumberColumn("Sent again", func(c BreakCause) string { return render.FormatTokens(c.LostTokens) }),
		render.NewNumberColumn("Extra cost", func(c BreakCause) string { return render.FormatOptional(c.CostUSD, render.FormatUSD) }))
	var advice []render.Markdown
	for _, a := range b.Advice {
		advice = append(advice, render.Textf("**Advice**: %s", a.Text))
	}
	d.Bullets(advice...)
	if len(b.Periods) > 0 {
		d.Section("By " + b.period)
		render.Table(d, b.Periods,
			newPeriodColumn(b.period, func(t BreakTotals) string { return t.Period }),
			render.NewNumberColumn("Breaks", func(t BreakTotals) string { return render.FormatCount(t.BreakCount) }),
			render.NewNumberColumn("Sent again", func(t BreakTotals) string { return render.FormatTokens(t.LostTokens) }),
			render.NewNumberColumn("Extra cost", func(t BreakTotals) string { return render.FormatOptional(t.CostUSD, render.FormatUSD) }))
	}
	if len(b.Latest) > 0 {
		d.Section("Latest breaks")
		writeBreaks(d, b.Latest)
		totalCount := b.Total.BreakCount + b.Total.UntrustedCount
		d.Paragraph(report.FormatTruncationNote(len(b.Latest), totalCount, render.FormatCount(totalCount)))
	}
	d.Paragraph("A break is a call that sends tokens again that the previous call had left cached, other than after a compaction.", report.ListPriceNote)
}

func (t BreakTotals) describe() []render.Markdown {
	sentences := []render.Markdown{"No cache breaks were found."}
	if t.BreakCount > 0 {
		sentences[0] = render.Textf("The cache broke %s, and %s tokens were sent again.", render.FormatPlural(t.BreakCount, "time"), render.FormatTokens(t.LostTokens))
	}
	if t.CostUSD != nil {
		sentences = append(sentences, render.Textf("That cost **%s** more than reading them from the cache.", render.FormatUSD(*t.CostUSD)))
	}
	if t.UnpricedCount > 0 {
		sentences = append(sentences, render.Textf("There is no price for %s.", render.FormatPlural(t.UnpricedCount, "break")))
	}
	if t.UntrustedCount > 0 {
		sentences = append(sentences, render.Textf("Not counted: %s on gateways that the client marked untrusted.", render.FormatPlural(t.UntrustedCount, "break")))
	}
	return sentences
}

func writeBreaks(d *render.Document, breaks []Break) {
	render.Table(d, breaks,
		render.NewTextColumn("When", func(b Break) string { return report.FormatDateTime(b.OccurredAt) }),
		render.NewTextColumn("Source", func(b Break) string { return b.Source }),
		render.NewTextColumn("Session", report.NewSessionLabeler(breaks, func(b Break) string { return b.SessionID })),
		render.NewTextColumn("Subagent", func(b Break) string { return cmp.Or(b.AgentType, b.AgentID) }),
		render.NewTextColumn("Model", func(b Break) string { return strings.TrimPrefix(b.Model, "claude-") }),
		render.NewTextColumn("Likely cause", Break.formatCauses),
		render.NewNumberColumn("Sent again", func(b Break) string { return render.FormatTokens(b.LostTokens) }),
		render.NewNumberColumn("Extra cost", func(b Break) string { return render.FormatOptional(b.CostUSD, render.FormatUSD) }))
}

func (b Break) formatCauses() string {
	var labels []string
	for cause := range strings.SplitSeq(b.Causes, ",") {
		label := FormatCause(cause)
		if cause == "ttl_expiry" && b.GapSeconds != nil {
			label += " after " + formatGap(*b.GapSeconds)
		}
		labels = append(labels, label)
	}
	if b.IsUntrusted {
		labels = append(labels, "untrusted gateway")
	}
	return strings.Join(labels, ", ")
}

func formatGap(seconds float64) string {
	switch gap := time.Duration(seconds) * time.Second; {
	case gap < 2*time.Hour:
		return fmt.Sprintf("%.0f min", gap.Minutes())
	case gap < 48*time.Hour:
		return fmt.Sprintf("%.0f hours", gap.Hours())
	default:
		return fmt.Sprintf("%.0f days", gap.Hours()/24)
	}
}
