package coverage

import (
	"time"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
)

// SourceHealth is a row of coverage_sources.
type SourceHealth struct {
	Source               string        `json:"source"`
	Calls                int64         `json:"calls"`
	CopiedCalls          int64         `json:"copied_calls"`
	LastCallAt           *time.Time    `json:"last_call_at"`
	LongestGapDays       *int64        `json:"longest_gap_days"`
	LongestGapEnded      calendar.Date `json:"longest_gap_ended"`
	LastIngestAt         *time.Time    `json:"last_ingest_at"`
	DaysSinceIngest      *float64      `json:"days_since_ingest"`
	LongestPauseDays     *float64      `json:"longest_pause_days"`
	LongestPauseEndedAt  *time.Time    `json:"longest_pause_ended_at"`
	Files                *int64        `json:"files"`
	UnreadableFiles      *int64        `json:"unreadable_files"`
	FirstFailure         string        `json:"first_failure"`
	BytesWithoutCalls    *int64        `json:"barren_bytes"`
	NoCallsSince         *time.Time    `json:"barren_since"`
	FormatMayHaveChanged bool          `json:"format_may_have_changed"`
	SkippedLines         int64         `json:"skipped_lines"`
	IsStale              bool          `json:"is_stale"`
	MayHaveExpiredLogs   bool          `json:"may_have_expired_logs"`
	HasModelCalls        bool          `json:"has_model_calls"`
	Limitations          string        `json:"limitations"`
}

// SkippedLines is a row of coverage_skips.
type SkippedLines struct {
	Source    string `json:"source"`
	File      string `json:"file"`
	Reason    string `json:"reason"`
	Lines     int64  `json:"skipped_lines"`
	FirstLine *int64 `json:"first_line"`
}

// listWarnings returns the signs that calls are missing from the lake.
func (r *Report) listWarnings() []render.Markdown {
	var warnings []render.Markdown
	for _, s := range r.Sources {
		addWarning := func(format string, args ...any) {
			warnings = append(warnings, render.Textf("Warning: %s ", s.Source)+render.Textf(format, args...))
		}
		if s.FormatMayHaveChanged {
			addWarning("has grown by %s but yielded no calls, from the ingest of %s on. If it was in use, its log format has changed and tokenlake needs an update.",
				render.FormatBytes(*s.BytesWithoutCalls), report.FormatDateTime(*s.NoCallsSince))
		}
		if s.UnreadableFiles != nil && *s.UnreadableFiles > 0 {
			addWarning("had %s that the last ingest could not read (%s).", render.FormatPlural(*s.UnreadableFiles, "file"), s.FirstFailure)
		}
		if s.IsStale {
			addWarning("was last read %s ago: ingest has not run since, or has found none of its logs.", formatDays(*s.DaysSinceIngest))
		}
		if s.MayHaveExpiredLogs {
			addWarning("was not read for %s before %s. Logs that it deleted meanwhile are not in the lake.",
				formatDays(*s.LongestPauseDays), report.FormatDateTime(*s.LongestPauseEndedAt))
		}
	}
	return warnings
}

func formatDays(days float64) string {
	if days < 1 {
		return "<1 day"
	}
	return render.FormatPlural(int64(days), "day")
}

func (r *Report) writeSources(d *render.Document) {
	if len(r.Sources) == 0 {
		return
	}
	d.Section("Sources")
	render.Table(d, r.Sources,
		render.NewTextColumn("Source", func(s SourceHealth) string { return s.Source }),
		render.NewTextColumn("Last ingest", func(s SourceHealth) string { return render.FormatOptional(s.LastIngestAt, report.FormatDateTime) }),
		render.NewNumberColumn("Longest ingest gap", func(s SourceHealth) string { return render.FormatOptional(s.LongestPauseDays, formatDays) }),
		render.NewNumberColumn("Calls", SourceHealth.formatCalls),
		render.NewTextColumn("Last call", func(s SourceHealth) string { return render.FormatOptional(s.LastCallAt, report.FormatDateTime) }),
		render.NewTextColumn("Longest gap in calls", SourceHealth.formatLongestGap),
		render.NewNumberColumn("Files", func(s SourceHealth) string { return render.FormatOptional(s.Files, render.FormatCount) }),
		render.NewNumberColumn("Unreadable", func(s SourceHealth) string { return render.FormatOptional(s.UnreadableFiles, render.FormatCount) }),
		render.NewNumberColumn("Skipped lines", func(s SourceHealth) string { return render.FormatCount(s.SkippedLines) }))
	for _, s := range r.Sources {
		if s.CopiedCalls > 0 {
			d.Textf("For %s of %s, only a fork's copy was read, so the date may be the fork's.", render.FormatPlural(s.CopiedCalls, "call"), s.Source)
		}
	}
	r.writeLimitations(d)
	r.writeSkippedLines(d)
}

func (r *Report) writeLimitations(d *render.Document) {
	var items []render.Markdown
	for _, s := range r.Sources {
		if s.Limitations != "" {
			items = append(items, render.Textf("%s: %s", s.Source, s.Limitations))
		}
	}
	if len(items) > 0 {
		d.Section("What the logs cannot show")
		d.Bullets(items...)
	}
}

func (r *Report) writeSkippedLines(d *render.Document) {
	if len(r.Skips) == 0 {
		return
	}
	d.Section("Skipped lines")
	var items []render.Markdown
	for _, s := range limitRows(r.Skips) {
		item := render.Textf("%s: %s", report.FormatFileLine(s.File, s.FirstLine), s.Reason)
		if s.Lines > 1 {
			item += render.Textf(" (and %s)", render.FormatPlural(s.Lines-1, "later line"))
		}
		items = append(items, item)
	}
	d.Bullets(items...)
	d.Paragraph(describeTruncation(r.Skips))
}

func (s SourceHealth) formatCalls() string {
	if !s.HasModelCalls {
		return render.Unknown
	}
	return render.FormatCount(s.Calls)
}

func (s SourceHealth) formatLongestGap() string {
	if s.LongestGapEnded.IsZero() {
		return ""
	}
	return render.FormatPlural(*s.LongestGapDays, "day") + " before " + s.LongestGapEnded.String()
}
