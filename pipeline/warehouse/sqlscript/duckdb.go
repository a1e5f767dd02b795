// Package sqlscript exports the views to a user's own DuckDB or Spark, as a script or as a database file.
package sqlscript

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/sqlmodel"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
	sqlv1 "github.com/tokenlake/tokenlake/sql/v1"
)

// scriptData is the data of a script's template.
type scriptData[V any] struct {
	TimeZone string
	Views    []V
}

type duckDBView struct {
	warehouse.View
	// IsTable is true for the merged rows of a team's exports, whose files are fixed.
	IsTable bool
	// Glob is set for a table that has no file yet. EmptyQuery then stands in for Query until it has.
	Glob       string
	EmptyQuery sqlmodel.SQL
}

// IsDerived reports whether the view reads other views instead of the lake's files.
func (v *duckDBView) IsDerived() bool { return isDerived(&v.View) }

func isDerived(view *warehouse.View) bool { return view.Table == nil && view.Model.IsView() }

// ListInlinedViews returns the views that the script repeats as common table expressions of a public view, each after its
// dependencies. DuckDB computes such an expression once, but a view once for every path that leads to it.
func (v *duckDBView) ListInlinedViews() (views []*warehouse.View) {
	var addDependencies func(*warehouse.View)
	addDependencies = func(view *warehouse.View) {
		for _, dependency := range view.Dependencies {
			if isDerived(dependency) && !slices.Contains(views, dependency) {
				addDependencies(dependency)
				views = append(views, dependency)
			}
		}
	}
	if v.Model.Layer != sqlmodel.LayerIntermediate {
		addDependencies(&v.View)
	}
	return views
}

// BuildDuckDB returns the script that creates every view in DuckDB.
func BuildDuckDB(ctx context.Context, session *warehouse.Session) (string, error) {
	views, err := session.Describe(ctx, session.Catalog.ListViews()...)
	if err != nil {
		return "", err
	}
	data := scriptData[*duckDBView]{TimeZone: session.Zone.String()}
	var derivedViews []*duckDBView
	for _, view := range views {
		scriptView := &duckDBView{View: *view, IsTable: !view.Model.IsView()}
		if view.Table != nil && session.Lake.Team == nil {
			if err := scriptView.readByGlob(session); err != nil {
				return "", err
			}
		}
		if scriptView.IsDerived() {
			derivedViews = append(derivedViews, scriptView)
		} else {
			data.Views = append(data.Views, scriptView)
		}
	}
	// DuckDB binds a new view through all its dependencies, which is exponential in their depth.
	// In reverse order, each view is bound only to its dependencies' placeholders.
	slices.Reverse(derivedViews)
	data.Views = append(data.Views, derivedViews...)
	script, err := session.Render("system/duckdb_script", data)
	return formatHeader(session, "DuckDB 1.5 or later") + string(script) + "\n", err
}

// readByGlob makes the view read the files that its table has when it is queried.
func (v *duckDBView) readByGlob(session *warehouse.Session) (err error) {
	glob := filepath.Join(warehouse.EscapeGlob(session.Lake.Dir), v.Table.Name, "source=*", "month=*", "[!.]*.parquet")
	table := *v.Table
	if table.Paths = []string{glob}; len(table.Files) == 0 {
		v.Glob, v.EmptyQuery, table.HasAllColumns = glob, v.Query, true
	}
	v.Query, err = session.Render("system/read_table", table)
	return err
}

func formatHeader(session *warehouse.Session, engine string) string {
	return fmt.Sprintf("-- tokenlake's views, SQL %s, for %s.\n-- The prices, settings, filters, clock and log of ingests are those of %s.\n\n",
		sqlv1.Version, engine, session.Now.Format("2006-01-02 15:04 MST"))
}
