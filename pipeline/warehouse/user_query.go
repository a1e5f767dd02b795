package warehouse

import (
	"context"
	"database/sql"
	"regexp"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/sqlmodel"
)

// RunUserQuery runs SQL that names views without ref, and passes the rows of its last statement to read.
func (s *Session) RunUserQuery(ctx context.Context, query string, read func(*sql.Rows) error) error {
	views, err := s.findViews(ctx, query)
	if err != nil {
		return err
	}
	var relations []*Relation
	var aliases sqlmodel.SQL
	for _, view := range views {
		relation, err := s.resolve(view.Name, nil)
		if err != nil {
			return err
		}
		relations = append(relations, relation)
		aliases += "create temp view " + sqlmodel.QuoteIdentifier(view.Name) + " with (defer_binding) as from " + relation.qualifiedName() + ";\n"
	}
	if err := s.createRelations(ctx, relations); err != nil {
		return err
	}
	return s.executor.query(ctx, aliases, sqlmodel.SQL(query), read)
}

var identifierPattern = regexp.MustCompile(`\w+`)

// findViews returns the views that query can read.
func (s *Session) findViews(ctx context.Context, query string) ([]*sqlmodel.Model, error) {
	parsed, err := QueryRow[struct {
		IsParsed        bool       `db:"is_parsed"`
		TableNames      StringList `db:"table_names"`
		MayReadAnyTable bool       `db:"may_read_any_table"`
	}](ctx, s, "system/find_tables", struct{ Query string }{query})
	if err != nil {
		return nil, err
	}
	names := parsed.TableNames
	if !parsed.IsParsed { // DuckDB serializes only select statements, and not copy, pivot or create
		names = identifierPattern.FindAllString(query, -1)
	}
	return slices.DeleteFunc(s.Catalog.ListViews(), func(view *sqlmodel.Model) bool {
		return !parsed.MayReadAnyTable && !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, view.Name) })
	}), nil
}
