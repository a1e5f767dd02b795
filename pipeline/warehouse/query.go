package warehouse

import (
	"context"
	"database/sql"

	"golang.org/x/sync/errgroup"
)

// QueryRows runs the template of that name, such as "usage/groups", and returns its rows as structs. It never
// returns a nil slice without an error. Each column is stored in the field with that db tag, or else that JSON name.
// A null needs a pointer field, except that a string or a time takes it as zero. Times are in the database's zone.
func QueryRows[T any](ctx context.Context, s *Session, name string, parameters any) ([]T, error) {
	query, err := s.render(name, parameters)
	if err != nil {
		return nil, err
	}
	result, err := s.runQuery(ctx, query)
	if err != nil {
		return nil, err
	}
	return decodeRows[T](result, s.Zone)
}

// runQuery returns the cached result of query, or else runs it.
func (db *DB) runQuery(ctx context.Context, query statement) (result *resultSet, err error) {
	if db.cache != nil {
		if err := checkFiles(query.dependencies); err != nil {
			return nil, err
		}
		if result = db.cache.load(query.text); result != nil {
			return result, nil
		}
	}
	if err := db.createRelations(ctx, query.dependencies); err != nil {
		return nil, err
	}
	err = db.executor.query(ctx, "", query.text, func(rows *sql.Rows) (err error) {
		result, err = readResultSet(rows)
		return err
	})
	if err == nil && db.cache != nil {
		db.cache.store(query.text, result)
	}
	return result, err
}

// QueryRow is QueryRows for a query of one row at most. It returns nil if there is none.
func QueryRow[T any](ctx context.Context, s *Session, name string, parameters any) (*T, error) {
	rows, err := QueryRows[T](ctx, s, name, parameters)
	if len(rows) == 0 {
		return nil, err
	}
	return &rows[0], nil
}

// LoadRows starts QueryRows in group, and stores the result in *target.
func LoadRows[T any](ctx context.Context, group *errgroup.Group, s *Session, target *[]T, name string, parameters any) {
	group.Go(func() (err error) {
		*target, err = QueryRows[T](ctx, s, name, parameters)
		return err
	})
}

// LoadRow starts QueryRow in group, and stores the result in *target.
func LoadRow[T any](ctx context.Context, group *errgroup.Group, s *Session, target **T, name string, parameters any) {
	group.Go(func() (err error) {
		*target, err = QueryRow[T](ctx, s, name, parameters)
		return err
	})
}
