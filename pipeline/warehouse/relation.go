package warehouse

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"path"
	"sync"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/sqlmodel"
)

// Relation is a rendered model: a view, or a table if it is materialized. It has a DuckDB schema of its own, named
// after a hash of its SQL and its files' checksums. That SQL contains its dependencies' hashes, so equal hashes mean equal rows.
type Relation struct {
	model          *sqlmodel.Model
	query          statement
	isMaterialized bool
	hash           string

	// checkFiles verifies, once, the lake files that the relation and its dependencies read.
	checkFiles func() error
	createOnce sync.Once
	createErr  error
}

// internRelation returns the database's one relation for a rendered model and the lake files that it reads directly.
func (db *DB) internRelation(model *sqlmodel.Model, query statement, files []lake.File, isMaterialized bool) *Relation {
	content := []byte(model.Name + "\x00" + string(query.text))
	for _, file := range files {
		checksum, _ := db.manifest.GetChecksum(file)
		content = append(content, checksum...)
	}
	hash := fmt.Sprintf("%x", xxh3.Hash128(content).Bytes())
	check := sync.OnceValue(func() error { return cmp.Or(db.manifest.CheckFiles(files), checkFiles(query.dependencies)) })
	relation, _ := db.relations.LoadOrStore(hash, &Relation{model: model, query: query, isMaterialized: isMaterialized, hash: hash, checkFiles: check})
	return relation.(*Relation)
}

func (r *Relation) schemaName() sqlmodel.SQL { return sqlmodel.SQL("model_" + r.hash) }

func (r *Relation) qualifiedName() sqlmodel.SQL {
	return r.schemaName() + "." + sqlmodel.SQL(path.Base(r.model.Name))
}

func checkFiles(relations []*Relation) error {
	for _, relation := range relations {
		if err := relation.checkFiles(); err != nil {
			return err
		}
	}
	return nil
}

// createRelations creates the relations that do not exist yet, and their dependencies.
// DuckDB parses and plans a statement on one core, so independent relations are created concurrently.
func (db *DB) createRelations(ctx context.Context, relations []*Relation) error {
	var group errgroup.Group
	for _, relation := range relations {
		group.Go(func() error {
			relation.createOnce.Do(func() { relation.createErr = db.createRelation(ctx, relation) })
			return relation.createErr
		})
	}
	return group.Wait()
}

func (db *DB) createRelation(ctx context.Context, r *Relation) error {
	if err := r.checkFiles(); err != nil {
		return err
	}
	execute := func(statements sqlmodel.SQL) error {
		startedAt := time.Now()
		if err := db.executor.execute(ctx, statements); err != nil {
			return fmt.Errorf("create %s: %w", r.model.Name, err)
		}
		slog.DebugContext(ctx, "ran statement", "model", r.model.Name, "duration", time.Since(startedAt))
		return nil
	}
	createSchema, view := "create schema "+r.schemaName()+";\n", r.qualifiedName()
	if r.isMaterialized {
		if len(r.query.dependencies) == 0 {
			return execute(createSchema + "create table " + r.qualifiedName() + " as\n" + r.query.text)
		}
		view += "_query"
	}
	// With deferred binding, the query is parsed while its dependencies are being created.
	var group errgroup.Group
	group.Go(func() error { return db.createRelations(ctx, r.query.dependencies) })
	group.Go(func() error {
		return execute(createSchema + "create view " + view + " with (defer_binding) as\n" + r.query.text)
	})
	if err := group.Wait(); err != nil || !r.isMaterialized {
		return err
	}
	return execute("create table " + r.qualifiedName() + " as from " + view)
}
