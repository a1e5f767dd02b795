// Package reconcile compares spend with the providers' own statements.
package reconcile

import (
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
	"github.com/tokenlake/tokenlake/schema"
)

// Report compares each provider's statement with spend.
type Report struct {
	Totals  []Group `json:"totals"`
	Buckets []Group `json:"buckets"`
	Models  []Group `json:"models"`
	Days    []Group `json:"days"`
	report.Warnings

	workspaces []string
}

// Group sums rows of the view reconciliation.
type Group struct {
	Provider           string   `json:"provider"`
	Section            string   `json:"section"`
	Key                string   `json:"key"`
	IsUnfinished       bool     `json:"is_unfinished"`
	StatementTokens    *int64   `json:"statement_tokens"`
	LoggedTokens       *int64   `json:"logged_tokens"`
	UnloggedTokens     *int64   `json:"unlogged_tokens"`
	UnseenTokens       *int64   `json:"unseen_tokens"`
	BilledUSD          *float64 `json:"billed_usd"`
	LoggedUSD          *float64 `json:"logged_usd"`
	GapUSD             *float64 `json:"gap_usd"`
	UnloggedUSD        *float64 `json:"unlogged_usd"`
	UnseenUSD          *float64 `json:"unseen_usd"`
	PriceDifferenceUSD *float64 `json:"price_difference_usd"`
	UnexplainedUSD     *float64 `json:"unexplained_usd"`
}

type statementsRow struct {
	LacksSelection bool                 `db:"lacks_selection"`
	LacksPages     bool                 `db:"lacks_pages"`
	Workspaces     warehouse.StringList `db:"workspaces"`
	Keys           warehouse.StringList `db:"keys"`
}

// Load returns the report reconcile. The dates of the session's period are taken as UTC days.
func Load(ctx context.Context, session *warehouse.Session) (*Report, error) {
	r := &Report{Totals: []Group{}, Buckets: []Group{}, Models: []Group{}, Days: []Group{}}
	if !session.HasRows(schema.StatementLines) {
		return r, nil
	}
	session = session.WithScope(func(scope *warehouse.Scope) {
		if !scope.Since.IsZero() {
			scope.Since = calendar.NewDate(scope.Since).Start(time.UTC)
		}
		if !scope.Until.IsZero() {
			scope.Until = calendar.NewDate(scope.Until.Add(-time.Nanosecond)).AddDays(1).Start(time.UTC)
		}
	})
	var groups []Group
	var statements *statementsRow
	var loads errgroup.Group
	warehouse.LoadRows(ctx, &loads, session, &groups, "reconcile/groups", nil)
	warehouse.LoadRow(ctx, &loads, session, &statements, "reconcile/statements", nil)
	if err := loads.Wait(); err != nil {
		return nil, err
	}
	sections := map[string]*[]Group{"total": &r.Totals, "bucket": &r.Buckets, "model": &r.Models, "day": &r.Days}
	for _, group := range groups {
		*sections[group.Section] = append(*sections[group.Section], group)
	}
	selection := session.Scope().Statement
	r.addNotices("workspace", selection.Workspaces, statements.Workspaces)
	r.addNotices("key", selection.Keys, statements.Keys)
	if statements.LacksSelection {
		r.Notices = append(r.Notices, "A statement is not grouped by the workspaces or keys that you chose, so it is not used.")
	}
	if statements.LacksPages {
		r.Notices = append(r.Notices, "The newest statement has further pages (has_more), so the days after it are not compared.")
	}
	if len(selection.Workspaces)+len(selection.Keys) == 0 {
		r.workspaces = statements.Workspaces
	}
	return r, nil
}

// addNotices names each chosen workspace or key that no statement has.
func (r *Report) addNotices(kind string, chosen, known []string) {
	for _, name := range chosen {
		if !slices.Contains(known, name) {
			r.Notices = append(r.Notices, "No statement has the "+kind+" "+name+"; they have: "+report.FormatName(strings.Join(known, ", "))+".")
		}
	}
}

// ListCSVTables implements report.Report.
func (r *Report) ListCSVTables() []render.CSVTable {
	return []render.CSVTable{render.NewCSVTable(slices.Concat(r.Totals, r.Buckets, r.Models, r.Days))}
}
