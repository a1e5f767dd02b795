package warehouse

import (
	"context"
	"database/sql"
	"path"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/sqlmodel"
)

// View is a relation as a script or a reference page shows it.
type View struct {
	// Name is the model's, followed by a hash if the model has parameters.
	Name  string
	Model *sqlmodel.Model
	// Query refers to its dependencies by their Name.
	Query   sqlmodel.SQL
	Columns []Column
	Table   *LakeTable // in the layer lake
	// Dependencies are the views that Query refers to.
	Dependencies   []*View
	IsMaterialized bool
}

// Column is a column of a view. Its type is DuckDB's.
type Column struct {
	Name    string `json:"column"`
	Type    string `json:"type"`
	Comment string `json:"comment"`
}

// FormatType returns the column's type as SQL.
func (c Column) FormatType() sqlmodel.SQL { return sqlmodel.SQL(c.Type) }

// Comment returns the view's description and its grain.
func (v *View) Comment() string { return v.Model.Description + " Grain: " + v.Model.Grain + "." }

// Describe returns the views of models and of all that they reference, each after its dependencies.
// It reads no rows of the lake.
func (s *Session) Describe(ctx context.Context, models ...*sqlmodel.Model) ([]*View, error) {
	sorter := viewSorter{session: s, byRelation: map[*Relation]*View{}}
	for _, model := range models {
		relation, err := s.resolve(model.Name, nil)
		if err != nil {
			return nil, err
		}
		sorter.add(relation)
	}
	return sorter.views, s.addColumns(ctx, sorter.views)
}

// viewSorter sorts relations topologically.
type viewSorter struct {
	session    *Session
	views      []*View
	byRelation map[*Relation]*View
}

func (v *viewSorter) add(relation *Relation) *View {
	if view, isAdded := v.byRelation[relation]; isAdded {
		return view
	}
	view := &View{
		Name: relation.getScriptName(), Model: relation.model, Query: relation.query.formatForScript(), IsMaterialized: relation.isMaterialized,
	}
	for _, dependency := range relation.query.dependencies {
		view.Dependencies = append(view.Dependencies, v.add(dependency))
	}
	if relation.model.Layer == sqlmodel.LayerLake {
		view.Table = new(v.session.newLakeTable(findLakeTable(relation.model)))
	}
	v.views, v.byRelation[relation] = append(v.views, view), view
	return view
}

func (r *Relation) getScriptName() string {
	if r.model.IsView() {
		return r.model.Name
	}
	return path.Base(r.model.Name) + "_" + r.hash[:8]
}

func (s statement) formatForScript() sqlmodel.SQL {
	var replacements []string
	for _, dependency := range s.dependencies {
		replacements = append(replacements, string(dependency.qualifiedName()), dependency.getScriptName())
	}
	return sqlmodel.SQL(strings.NewReplacer(replacements...).Replace(string(s.text)))
}

// addColumns plans each view once, over empty temporary tables in place of its dependencies.
func (s *Session) addColumns(ctx context.Context, views []*View) (err error) {
	var setup sqlmodel.SQL
	byName := map[string]*View{}
	for _, view := range views {
		query := view.Query
		if view.Table != nil {
			if query, err = s.Render("system/empty_table", view.Table); err != nil {
				return err
			}
		}
		setup += "create temp table " + sqlmodel.QuoteIdentifier(view.Name) + " as from (" + query + "\n) limit 0;\n"
		byName[view.Name] = view
	}
	query, err := s.Render("system/describe_columns", nil)
	if err != nil {
		return err
	}
	return s.executor.query(ctx, setup, query, func(rows *sql.Rows) error {
		for rows.Next() {
			var viewName string
			var column Column
			if err := rows.Scan(&viewName, &column.Name, &column.Type); err != nil {
				return err
			}
			view := byName[viewName]
			column.Comment = s.Catalog.DescribeColumn(view.Model, column.Name)
			view.Columns = append(view.Columns, column)
		}
		return nil
	})
}
