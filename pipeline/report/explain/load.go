package explain

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/prices"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// target is what the report explains, and the data of its queries. EventID is "" for a complete session.
type target struct {
	report.SessionKey
	EventID      string `db:"event_id"`
	IsLoggedCall bool   `db:"is_logged_call"`
}

// Load explains the session or the event that options.ID identifies.
func Load(ctx context.Context, session *warehouse.Session, options Options) (*Report, error) {
	t, err := findTarget(ctx, session, options.ID)
	if err != nil {
		return nil, err
	}
	if t.SessionID != "" {
		session = report.SelectSession(session, t.SessionKey)
	}
	r := &Report{SessionKey: t.SessionKey, EventID: t.EventID, top: int(options.Top)}
	var total *report.Totals
	var terms []Term
	var group errgroup.Group
	warehouse.LoadRow(ctx, &group, session, &total, "explain/total", t)
	warehouse.LoadRows(ctx, &group, session, &terms, "explain/terms", t)
	warehouse.LoadRows(ctx, &group, session, &r.PriceGroups, "explain/price_groups", t)
	warehouse.LoadRows(ctx, &group, session, &r.Calls, "explain/calls", t)
	if t.EventID != "" && !t.IsLoggedCall {
		warehouse.LoadRow(ctx, &group, session, &r.Remainder, "explain/remainder", t)
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if t.EventID != "" && len(r.Calls) == 0 {
		return nil, fmt.Errorf("%s is a client total that revealed no unlogged calls", t.EventID)
	}
	r.Total = *cmp.Or(total, &report.Totals{})
	for _, term := range terms {
		priceGroup := &r.PriceGroups[term.PriceGroup-1]
		priceGroup.Terms = append(priceGroup.Terms, term)
	}
	return r, addPriceRows(r.PriceGroups, session.Config.Prices)
}

var eventIDPattern = regexp.MustCompile(`^[0-9a-f]{6,32}$`)

// findTarget returns the session that id identifies, or else the event.
func findTarget(ctx context.Context, session *warehouse.Session, id string) (target, error) {
	key, sessionErr := report.FindSession(ctx, session, id)
	if sessionErr == nil || !eventIDPattern.MatchString(id) {
		return target{SessionKey: key}, sessionErr
	}
	events, err := warehouse.QueryRows[target](ctx, session, "explain/events", struct{ Prefix string }{id})
	switch len(events) {
	case 0:
		return target{}, cmp.Or(err, fmt.Errorf("no event has such an id, and %w", sessionErr))
	case 1:
		return events[0], nil
	default:
		return target{}, report.NewOptionError("%q matches several events; give more of the id", id)
	}
}

// addPriceRows sets the PriceFile and PriceRow of each group. userFile is the path of the user's prices file.
func addPriceRows(groups []PriceGroup, userFile string) error {
	builtInRows, builtInErr := prices.ReadBuiltIn()
	userRows, userErr := prices.ReadFile(userFile)
	for i := range groups {
		g := &groups[i]
		rows, file := builtInRows, prices.BuiltInPath
		if g.PriceOrigin == prices.OriginUser {
			rows, file = userRows, userFile
		}
		for _, row := range rows {
			if g.PriceLine != nil && int64(row.Line) == *g.PriceLine {
				g.PriceFile, g.PriceRow = file, &PriceRow{row.Provider, row.Model, row.Span, row.Rates, row.Source}
			}
		}
	}
	return cmp.Or(builtInErr, userErr)
}
