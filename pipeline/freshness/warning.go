package freshness

import (
	"fmt"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/render"
)

const (
	// A session's closing lines, or a session without a prompt, contain no call. Growth without
	// calls is therefore a warning only from minStallBytes, or when it occurs on minStallDays days.
	minStallBytes = 64 << 10
	minStallDays  = 3

	// alertInterval is the minimum time between two alerts about the same stall.
	alertInterval = 7 * 24 * time.Hour
	// warningLifetime is how long a warning lasts after the latest evidence for it.
	warningLifetime = 30 * 24 * time.Hour
)

// WarningKind is the cause of a Warning.
type WarningKind string

// The kinds of warning.
const (
	RootMissing     WarningKind = "root_missing"
	AllLinesSkipped WarningKind = "all_lines_skipped"
	NoCalls         WarningKind = "no_calls"
)

// Warning reports that the lake may lack a source's recent data.
type Warning struct {
	Source  string      `json:"source"`
	Kind    WarningKind `json:"kind"`
	Since   time.Time   `json:"since"`
	Path    string      `json:"path,omitempty"` // of the missing root
	Message string      `json:"message"`
}

// ListWarnings returns the current warnings. Their dates are in now's time zone.
func (s *State) ListWarnings(now time.Time) []Warning {
	var warnings []Warning
	for _, root := range s.Roots {
		if root.hasWarning(now) {
			warnings = append(warnings, root.newWarning(now.Location()))
		}
	}
	for _, stall := range s.Stalls {
		if stall.hasWarning(now) {
			warnings = append(warnings, stall.newWarning(now.Location()))
		}
	}
	return warnings
}

// TakeAlerts returns the warnings that an unattended run should print, and records that it did.
// A missing root is returned once. A stall is returned again after alertInterval if the logs have kept growing.
func (s *State) TakeAlerts(now time.Time) []Warning {
	var alerts []Warning
	for _, root := range s.Roots {
		if root.hasWarning(now) && root.AlertedAt.IsZero() {
			root.AlertedAt, alerts = now.UTC(), append(alerts, root.newWarning(now.Location()))
		}
	}
	for _, stall := range s.Stalls {
		if stall.hasWarning(now) && stall.UpdatedAt.Sub(stall.AlertedAt).Abs() >= alertInterval {
			stall.AlertedAt, alerts = stall.UpdatedAt, append(alerts, stall.newWarning(now.Location()))
		}
	}
	return alerts
}

func (r *Root) hasWarning(now time.Time) bool {
	return !r.MissingSince.IsZero() && now.Sub(r.MissingSince) < warningLifetime
}

func (r *Root) newWarning(zone *time.Location) Warning {
	since := r.MissingSince.In(zone)
	return Warning{Source: r.Source, Kind: RootMissing, Since: since, Path: r.Path, Message: fmt.Sprintf(
		"The %s logs at %s have been missing since %s. If they moved, add the new path under [paths] in the config file. "+
			"To dismiss this warning, run ingest sources --forget with the old path.",
		r.Source, r.Path, since.Format(time.DateOnly))}
}

func (s *Stall) hasWarning(now time.Time) bool {
	return (s.SkippedLineCount > 0 || s.ByteCount >= minStallBytes || s.DayCount >= minStallDays) && now.Sub(s.UpdatedAt) < warningLifetime
}

func (s *Stall) newWarning(zone *time.Location) Warning {
	const advice = "The log format may have changed: see report coverage, and upgrade tokenlake before the logs expire."
	warning := Warning{Source: s.Source, Kind: NoCalls, Since: s.StartedAt.In(zone)}
	date := warning.Since.Format(time.DateOnly)
	warning.Message = fmt.Sprintf("The %s logs have grown by %s since %s without yielding a call. %s", s.Source, render.FormatBytes(s.ByteCount), date, advice)
	if s.SkippedLineCount > 0 {
		warning.Kind = AllLinesSkipped
		warning.Message = fmt.Sprintf("The %s logs have had no valid usage record since %s, and ingest has skipped %s. %s",
			s.Source, date, render.FormatPlural(s.SkippedLineCount, "new line"), advice)
	}
	return warning
}
