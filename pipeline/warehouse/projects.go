package warehouse

import (
	"context"

	"github.com/tokenlake/tokenlake/pipeline/project"
	"github.com/tokenlake/tokenlake/schema"
)

// loadProjectMap reads the complete lake, so that a directory has the same project in every scope.
func (db *DB) loadProjectMap(ctx context.Context) (*project.Map, error) {
	// The directories of the other tables are those of their sessions' calls.
	var otherViews []string
	for _, table := range []*schema.Table{schema.ClientTotals, schema.SessionRuns, schema.RTKRuns, schema.RTKDecisions} {
		if db.HasRows(table) {
			otherViews = append(otherViews, lakeViewPrefix+table.Name)
		}
	}
	observations, err := QueryRows[project.Observation](ctx, db.NewSession(Filter{}), "filters/directories", otherViews)
	if err != nil {
		return nil, inputError{err}
	}
	return project.NewMap(observations, db.Config.Projects), nil
}

// selectProjects is the template function select_projects. Its argument is a string or a slice of strings.
func (db *DB) selectProjects(selectors any) (project.Selection, error) {
	projects, err := db.getProjectMap()
	if err != nil {
		return project.Selection{}, err
	}
	if selector, isSingle := selectors.(string); isSingle {
		selectors = []string{selector}
	}
	return projects.Select(selectors.([]string)), nil
}
