package report

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// LatestSession can be given in place of a session's id.
const LatestSession = "latest"

// SessionKey identifies an agent's session.
type SessionKey struct {
	Source    string `json:"source"`
	SessionID string `json:"session_id"`
}

// SelectSession returns a warehouse session for all the rows of key, without the filters of session.
func SelectSession(session *warehouse.Session, key SessionKey) *warehouse.Session {
	return session.WithScope(func(scope *warehouse.Scope) {
		scope.Filter = warehouse.Filter{Sources: []string{key.Source}, SessionID: key.SessionID}
	})
}

// FindSession returns the session that name identifies: its id, a unique prefix of the id, or LatestSession.
func FindSession(ctx context.Context, session *warehouse.Session, name string) (SessionKey, error) {
	const maxListed = 5
	isLatest, prefix := name == LatestSession, name
	if isLatest {
		prefix = ""
	}
	matches, err := warehouse.QueryRows[SessionKey](ctx, session, "filters/sessions", struct {
		Prefix  string
		Horizon time.Time
		Limit   int
	}{prefix, calendar.NewDate(session.Now).AddDays(2).Start(session.Zone), maxListed + 1})
	switch {
	case err != nil:
		return SessionKey{}, err
	case len(matches) == 0 && isLatest:
		return SessionKey{}, errors.New("there is no latest session: run ingest, or widen the filters")
	case len(matches) == 0:
		return SessionKey{}, fmt.Errorf("no session with usage has an id that begins with %q: widen the filters, or see `report sessions`", name)
	case isLatest, len(matches) == 1, matches[0].SessionID == name && matches[1].SessionID != name:
		return matches[0], nil
	}
	names := MapRows(LimitRows(matches, maxListed), func(key SessionKey) string { return render.Printable(key.SessionID) + " (" + key.Source + ")" })
	if len(matches) > maxListed {
		names = append(names, "and more")
	}
	return SessionKey{}, NewOptionError("%q fits several sessions; give more of the id, or --source: %s", name, strings.Join(names, ", "))
}
