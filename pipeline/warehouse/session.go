package warehouse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"text/template"

	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/sqlmodel"
)

// Session is a database seen through one immutable scope. Creating one runs no SQL.
type Session struct {
	*DB
	scope     Scope
	relations sync.Map // of func() (*Relation, error), by model name
}

// NewSession returns a session with filter, and with the settings and budgets of the configuration.
func (db *DB) NewSession(filter Filter) *Session {
	scope := Scope{
		Filter: filter, Settings: db.Config.Settings, Budgets: db.Config.Budgets, Plans: db.Config.Plans, CostCenters: db.Config.CostCenters,
		Statement: db.Config.Statement, TicketPattern: db.Config.TicketPattern,
	}
	return &Session{DB: db, scope: scope.clone()}
}

// Scope returns a copy of the session's scope.
func (s *Session) Scope() Scope { return s.scope.clone() }

// WithScope returns a new session whose scope is a copy of this one's, changed by modify.
func (s *Session) WithScope(modify func(*Scope)) *Session {
	scope := s.Scope()
	modify(&scope)
	return &Session{DB: s.DB, scope: scope.clone()}
}

// WithPeriod returns a new session for the part of this one's period that lies in period.
func (s *Session) WithPeriod(period Period) *Session {
	return s.WithScope(func(scope *Scope) { scope.Period = scope.Intersect(period) })
}

// Ref is a model as one session renders it. A query of another session can take it as a parameter,
// and pass it to the template function ref.
type Ref struct {
	session *Session
	name    string
}

// Ref returns a reference to the model of that name.
func (s *Session) Ref(name string) Ref { return Ref{s, name} }

// statement is rendered SQL, with the relations that must exist before it runs.
type statement struct {
	text         sqlmodel.SQL
	dependencies []*Relation
}

// Render executes the template of that name for a script, which refers to each relation by its name in the script.
func (s *Session) Render(name string, data any) (sqlmodel.SQL, error) {
	rendered, err := s.render(name, data)
	return rendered.formatForScript(), err
}

// Execute runs the template of that name, whose statements return no rows.
func (s *Session) Execute(ctx context.Context, name string, data any) error {
	statements, err := s.render(name, data)
	if err != nil {
		return err
	}
	if err := s.createRelations(ctx, statements.dependencies); err != nil {
		return err
	}
	return s.executor.execute(ctx, statements.text)
}

func (s *Session) render(name string, data any) (rendered statement, err error) {
	renderContext := sqlmodel.Context{
		Ref: func(target, data any) (sqlmodel.SQL, error) {
			ref, isRef := target.(Ref)
			if !isRef {
				ref = s.Ref(fmt.Sprint(target))
			}
			relation, err := ref.session.resolve(ref.name, data)
			if err != nil {
				return "", err
			}
			if !slices.Contains(rendered.dependencies, relation) {
				rendered.dependencies = append(rendered.dependencies, relation)
			}
			return relation.qualifiedName(), nil
		},
		Functions: template.FuncMap{
			"scope": func() *Scope { return &s.scope }, "seed": s.loadSeed, "csv": loadCSVSeed,
			"csvValues": loadCSVValues, "pattern": getPattern, "models_with_key": s.listModelsWithKey,
			"select_projects": s.selectProjects,
		},
	}
	text, err := s.Catalog.Render(name, data, renderContext)
	rendered.text = text
	return rendered, unwrapTemplateError(err)
}

// resolve returns the relation of a model, without creating it. data is nil unless the model has parameters.
func (s *Session) resolve(name string, data any) (*Relation, error) {
	if data != nil {
		return s.compile(name, data)
	}
	compile, _ := s.relations.LoadOrStore(name, sync.OnceValues(func() (*Relation, error) { return s.compile(name, nil) }))
	return compile.(func() (*Relation, error))()
}

func (s *Session) compile(name string, data any) (*Relation, error) {
	model := s.Catalog.Lookup(name)
	if model == nil {
		return nil, fmt.Errorf("unknown model %q", name)
	}
	templateName := name
	var files []lake.File
	if model.Layer == sqlmodel.LayerLake {
		var table LakeTable
		templateName, table = s.chooseLakeTemplate(model)
		data, files = table, table.Files
	}
	query, err := s.render(templateName, data)
	if err != nil {
		return nil, err
	}
	return s.internRelation(model, query, files, s.Catalog.Lookup(templateName).Materialized), nil
}

func (s *Session) listModelsWithKey() []*sqlmodel.Model {
	return slices.DeleteFunc(s.Catalog.ListViews(), func(model *sqlmodel.Model) bool { return len(model.Key) == 0 })
}

// inputError is an error in a file of the user's, which a template function read.
type inputError struct{ error }

func (e inputError) Unwrap() error { return e.error }

// unwrapTemplateError removes the template positions around an inputError, because they are no help to the user.
func unwrapTemplateError(err error) error {
	if cause, ok := errors.AsType[inputError](err); ok {
		return cause
	}
	return err
}
