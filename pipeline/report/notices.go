package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/freshness"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
	"github.com/tokenlake/tokenlake/schema"
)

const (
	// maxIngestAge allows one nightly run to be missed before the lake is stale.
	maxIngestAge = 48 * time.Hour
	// maxClockSkew is how far in the future an ingest may be dated, as when another machine ran it.
	maxClockSkew = time.Hour
)

// LakeState describes the freshness and completeness of a report's lake.
type LakeState struct {
	// LastIngestAt is null if no run is logged. For a team it is the earliest among the members.
	LastIngestAt *time.Time    `json:"last_ingest_at"`
	Stale        bool          `json:"stale"`
	Exports      []exportMeta  `json:"exports,omitempty"`
	Overlaps     []overlapMeta `json:"overlaps,omitempty"`
	// SourceWarnings are the current warnings about the selected sources. Notices includes their messages.
	SourceWarnings []freshness.Warning `json:"source_warnings,omitempty"`
	// Notices are the messages that precede the figures.
	Notices []string `json:"notices,omitempty"`
	// Incomplete is true if files of the lake are missing, or part of a team's directory was excluded.
	Incomplete bool `json:"incomplete,omitempty"`
}

type exportMeta struct {
	User         string    `json:"user"`
	Owner        string    `json:"owner"`
	ExportedAt   time.Time `json:"exported_at"`
	LastIngestAt time.Time `json:"last_ingest_at,omitzero"`
	Since        time.Time `json:"since,omitzero"`
}

type overlapMeta struct {
	Users []string `json:"users"`
	Rows  int64    `json:"rows"`
	Calls int64    `json:"calls"`
}

// newLakeState includes the source warnings of sourceNames, or of all sources if it is empty.
func newLakeState(db *warehouse.DB, sourceNames []string) LakeState {
	var s LakeState
	if db.Lake.Team != nil {
		s.addTeam(db)
		return s
	}
	if staleAge := s.addIngest(db, db.Lake.ReadLastIngestTime()); staleAge != "" {
		s.addNotice("The lake is stale: the last ingest was %s, so recent calls may be missing. Run ingest.", staleAge)
	}
	s.addSourceWarnings(db, sourceNames)
	if s.Incomplete = len(db.MissingFiles) > 0; s.Incomplete {
		s.addNotice("The lake has lost %s, so calls may be missing or shown as unlogged. Run ingest verify.", render.FormatPlural(len(db.MissingFiles), "file"))
	}
	if db.Lake.FormatVersion > schema.FormatVersion {
		s.addNotice("The lake has format version %d, and this program knows version %d: upgrade tokenlake.", db.Lake.FormatVersion, schema.FormatVersion)
	}
	return s
}

func (s *LakeState) addNotice(format string, args ...any) {
	s.Notices = append(s.Notices, fmt.Sprintf(format, args...))
}

func (s *LakeState) addSourceWarnings(db *warehouse.DB, sourceNames []string) {
	state, err := freshness.Load(db.Lake)
	if err != nil {
		s.addNotice("The state of the sources is unknown: %s. Run ingest.", err)
		return
	}
	for _, warning := range state.ListWarnings(db.Now.In(db.Zone)) {
		if len(sourceNames) == 0 || slices.Contains(sourceNames, warning.Source) {
			s.SourceWarnings = append(s.SourceWarnings, warning)
			s.addNotice("%s", warning.Message)
		}
	}
}

// addIngest updates s.LastIngestAt and s.Stale. It describes the age of a stale ingest, and returns "" for a fresh one.
func (s *LakeState) addIngest(db *warehouse.DB, finishedAt time.Time) (staleAge string) {
	if finishedAt.IsZero() {
		return ""
	}
	if finishedAt = finishedAt.In(db.Zone); s.LastIngestAt == nil || finishedAt.Before(*s.LastIngestAt) {
		s.LastIngestAt = &finishedAt
	}
	if staleAge = describeStaleAge(db.Now.Sub(finishedAt)); staleAge == "" {
		return ""
	}
	s.Stale = true
	return fmt.Sprintf("%s (%s)", staleAge, FormatDateTime(finishedAt))
}

// describeStaleAge returns "" if an ingest of that age is fresh.
func describeStaleAge(age time.Duration) string {
	switch {
	case age < -maxClockSkew:
		return "dated in the future"
	case age > maxIngestAge:
		return render.FormatPlural(int(age.Hours()/24), "day") + " ago"
	default:
		return ""
	}
}

func getLastIngest(export *lake.Export) time.Time {
	return cmp.Or(export.LastIngestAt, export.ExportedAt)
}

// DescribeUserFreshness returns the time of each selected team member's last ingest, marked if it is stale.
// For a member with several exports it is that of the oldest.
func DescribeUserFreshness(session *warehouse.Session) map[string]string {
	if session.Lake.Team == nil {
		return nil
	}
	descriptions, selected := map[string]string{}, session.Scope().Users
	newestFirst := func(a, b *lake.Export) int { return getLastIngest(b).Compare(getLastIngest(a)) }
	for _, export := range slices.SortedFunc(slices.Values(session.Lake.Team.Exports), newestFirst) {
		if len(selected) == 0 || slices.Contains(selected, export.User) {
			at := getLastIngest(export).In(session.Zone)
			descriptions[export.User] = FormatDateTime(at)
			if describeStaleAge(session.Now.Sub(at)) != "" {
				descriptions[export.User] += " (stale)"
			}
		}
	}
	return descriptions
}

func (s *LakeState) addTeam(db *warehouse.DB) {
	team := db.Lake.Team
	formatName := func(e *lake.Export) string {
		if slices.ContainsFunc(team.Exports, func(other *lake.Export) bool { return other != e && other.User == e.User }) {
			return e.User + " (" + e.Owner + ")"
		}
		return e.User
	}
	var stale []string
	for _, e := range team.Exports {
		s.Exports = append(s.Exports, exportMeta{e.User, e.Owner, e.ExportedAt, e.LastIngestAt, e.Since})
		if staleAge := s.addIngest(db, getLastIngest(e)); staleAge != "" {
			stale = append(stale, formatName(e)+" "+staleAge)
		}
	}
	if len(stale) > 0 {
		s.addNotice("Stale exports lack the calls after their last ingest: %s.", strings.Join(stale, ", "))
	}
	for _, overlap := range db.Overlaps {
		var users, names []string
		for _, e := range overlap.Exports {
			users, names = append(users, e.User), append(names, formatName(e))
		}
		s.Overlaps = append(s.Overlaps, overlapMeta{users, overlap.Rows, overlap.Calls})
		s.addNotice("The exports of %s overlap in %s, with %s. Each is counted once.",
			strings.Join(names, " and "), render.FormatPlural(overlap.Rows, "row"), render.FormatPlural(overlap.Calls, "call"))
	}
	for _, p := range team.Problems {
		s.Incomplete = true
		s.addNotice("Excluded: %s: %s.", p.Path, p.Detail)
	}
}
