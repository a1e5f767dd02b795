// Package promptcontext reports what prompts contain, and what each part of them costs.
package promptcontext

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// Options configures Load.
type Options struct {
	SessionName string // an id, a prefix of one, or report.LatestSession; "" for all sessions
	Top         uint   // the number of names per component; 0 for all
}

// Amount is a sum of rows of the view context_costs. The percentages are of the report's total.
type Amount struct {
	Tokens   int64    `json:"tokens"`
	TokenPct float64  `json:"token_pct"`
	CostUSD  *float64 `json:"cost_usd"`
	CostPct  *float64 `json:"cost_pct"`
}

// Total is the prompt tokens and the prompt cost of the selected logged calls.
type Total struct {
	Calls          int64    `json:"calls"`
	Tokens         int64    `json:"tokens"`
	UnpricedTokens int64    `json:"unpriced_tokens"`
	CostUSD        *float64 `json:"cost_usd"`
}

// Component is the amount of one component.
type Component struct {
	Component string `json:"component"`
	Amount
}

// Part is the amount of one name within a component.
type Part struct {
	Component string  `json:"component"`
	Name      *string `json:"name"`
	IsCommand bool    `json:"is_command"`
	Amount
}

// Server is the amount of an MCP server's schemas, listings and results.
type Server struct {
	Server string `json:"mcp_server"`
	Amount
}

// Report is the report context.
type Report struct {
	Session    *report.SessionKey `json:"session"`
	Total      Total              `json:"total"`
	Components []Component        `json:"components"`
	Parts      []Part             `json:"parts"`
	Servers    []Server           `json:"mcp_servers"`

	isTruncated bool
}

// Load returns the report context.
func Load(ctx context.Context, session *warehouse.Session, options Options) (*Report, error) {
	r := &Report{Components: []Component{}, Parts: []Part{}, Servers: []Server{}}
	if options.SessionName != "" {
		key, err := report.FindSession(ctx, session, options.SessionName)
		if err != nil {
			return nil, err
		}
		r.Session, session = &key, report.SelectSession(session, key)
	}
	var groups []struct {
		Level  string `json:"level"`
		Server string `json:"mcp_server"`
		Part
	}
	var total *Total
	var group errgroup.Group
	warehouse.LoadRows(ctx, &group, session, &groups, "context/groups", nil)
	warehouse.LoadRow(ctx, &group, session, &total, "context/calls", nil)
	if err := group.Wait(); err != nil {
		return nil, err
	}
	r.Total = *total
	rowCounts := map[string]uint{} // by component; servers have none
	for _, g := range groups {
		switch {
		case g.Level == "total":
			r.Total.Tokens, r.Total.CostUSD = g.Tokens, g.CostUSD
		case g.Level == "component":
			r.Components = append(r.Components, Component{g.Component, g.Amount})
		case options.Top > 0 && rowCounts[g.Component] == options.Top:
			r.isTruncated = true
		case g.Level == "server":
			r.Servers = append(r.Servers, Server{g.Server, g.Amount})
			rowCounts[g.Component]++
		default:
			r.Parts = append(r.Parts, g.Part)
			rowCounts[g.Component]++
		}
	}
	return r, nil
}

// ListCSVTables implements report.Report.
func (r *Report) ListCSVTables() []render.CSVTable {
	return []render.CSVTable{
		render.NewCSVTable(r.Parts),
		render.NewCSVTable(r.Components).MarkOptional("Components"),
		render.NewCSVTable(r.Servers).MarkOptional("MCP servers"),
	}
}
