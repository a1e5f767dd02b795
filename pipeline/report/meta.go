package report

import (
	"os"
	"strings"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
	sqlv1 "github.com/tokenlake/tokenlake/sql/v1"
)

// Meta records the parameters and data with which a report was computed.
type Meta struct {
	Report      string    `json:"report"`
	JSONVersion int       `json:"json_version"`
	SQLVersion  string    `json:"sql_version"`
	PricesDate  string    `json:"prices_date"`
	UserPrices  bool      `json:"user_prices"`
	TimeZone    string    `json:"time_zone"`
	GeneratedAt time.Time `json:"generated_at"`
	LakeState
	warehouse.Period
	Sources  []string `json:"sources,omitempty"`
	Models   []string `json:"models,omitempty"`
	Projects []string `json:"projects,omitempty"`
	Users    []string `json:"users,omitempty"`
}

// NewMeta describes the report of that name, run in session.
func NewMeta(name string, session *warehouse.Session) Meta {
	scope := session.Scope()
	_, pricesErr := os.Stat(session.Config.Prices)
	return Meta{
		Report: name, JSONVersion: render.JSONVersion, SQLVersion: sqlv1.Version, PricesDate: sqlv1.PricesDate,
		UserPrices: pricesErr == nil, TimeZone: session.Zone.String(), GeneratedAt: session.Now.Truncate(time.Second),
		LakeState: newLakeState(session.DB, scope.Sources),
		Period:    scope.Period, Sources: scope.Sources, Models: scope.Models, Projects: scope.Projects, Users: scope.Users,
	}
}

func (m Meta) describeFilters() render.Markdown {
	var filters []string
	if !m.Since.IsZero() {
		filters = append(filters, "from "+FormatDateTime(m.Since))
	}
	if !m.Until.IsZero() {
		filters = append(filters, "before "+FormatDateTime(m.Until))
	}
	for _, names := range [][]string{m.Sources, m.Models, m.Projects, m.Users} {
		if len(names) > 0 {
			filters = append(filters, strings.Join(names, " or "))
		}
	}
	if len(filters) == 0 {
		return ""
	}
	return render.Textf("Filters: %s.", strings.Join(filters, "; "))
}

func (m Meta) describeMethod() render.Markdown {
	own := ""
	if m.UserPrices {
		own = " and your own"
	}
	return render.Textf("Made by tokenlake with SQL %s, list prices of %s%s, and days in %s.", m.SQLVersion, m.PricesDate, own, m.TimeZone)
}
