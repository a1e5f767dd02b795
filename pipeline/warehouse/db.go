// Package warehouse runs the SQL of sql/ over a lake, in an in-memory DuckDB.
//
// A [Session] renders the models for one immutable [Scope], and creates a model's relation when a query first
// references it. A relation is named after a hash of its SQL, so sessions share every relation that their scopes
// do not affect. All methods are safe for concurrent use, in any order.
package warehouse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/prices"
	"github.com/tokenlake/tokenlake/pipeline/project"
	"github.com/tokenlake/tokenlake/pipeline/sqlmodel"
	"github.com/tokenlake/tokenlake/schema"
	sqlv1 "github.com/tokenlake/tokenlake/sql/v1"
)

// DB is a DuckDB database over the files that a lake had when it was opened. Its fields are read-only.
type DB struct {
	Lake         *lake.Lake
	Config       config.Config
	Catalog      *sqlmodel.Catalog
	Zone         *time.Location
	Now          time.Time // in Zone
	MissingFiles []string
	Overlaps     []*Overlap // between a team's exports
	// LoadPrices returns the built-in and the user's prices. It reads them once.
	LoadPrices func() (*prices.Table, error)

	executor      *executor
	getProjectMap func() (*project.Map, error)
	cache         *resultCache // nil if the files have no checksums
	releaseLock   func()
	files         map[*schema.Table][]lake.File
	manifest      *lake.Manifest
	hasOverlaps   map[*schema.Table]bool
	relations     sync.Map // of *Relation, by hash
	priceSeeds    sync.Map // of func() (seed, error), by name
}

// Open opens a database over l. It holds the lake's read lock until Close.
func Open(ctx context.Context, l *lake.Lake, cfg config.Config, now time.Time) (*DB, error) {
	releaseLock, err := l.AcquireReadLock()
	if err != nil {
		return nil, fmt.Errorf("lock the lake: %w", err)
	}
	db := &DB{Lake: l, Config: cfg, releaseLock: releaseLock, executor: newExecutor()}
	db.LoadPrices = sync.OnceValues(func() (*prices.Table, error) { return prices.Load(cfg.Prices, cfg.ModelAliases) })
	db.getProjectMap = sync.OnceValues(func() (*project.Map, error) { return db.loadProjectMap(ctx) })
	var group errgroup.Group
	group.Go(func() (err error) {
		db.Zone, err = db.executor.setTimeZone(ctx, cfg.TimeZone)
		_, _ = db.LoadPrices() // ahead of time; an error is returned to the queries that need the prices
		return err
	})
	group.Go(db.listLakeFiles)
	group.Go(func() (err error) {
		db.Catalog, err = LoadCatalog()
		return err
	})
	if err = group.Wait(); err == nil {
		db.Now = now.In(db.Zone)
		if l.Team == nil && db.hasChecksums() {
			db.cache = newResultCache(l.GetResultCacheDirectory(), db.Zone)
		}
		err = db.findOverlaps(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// LoadCatalog returns the models of sql/, and one for each table of the lake.
var LoadCatalog = sync.OnceValues(func() (*sqlmodel.Catalog, error) {
	return sqlmodel.Load(sqlv1.Files, listLakeModels(), "scope", "seed", "csv", "csvValues", "pattern", "models_with_key", "select_projects")
})

// hasChecksums reports whether the manifest lists every file. It does not before a format 1 lake's first ingest.
func (db *DB) hasChecksums() bool {
	for _, files := range db.files {
		for _, file := range files {
			if _, isListed := db.manifest.GetChecksum(file); !isListed {
				return false
			}
		}
	}
	return true
}

func (db *DB) listLakeFiles() (err error) {
	db.files = map[*schema.Table][]lake.File{}
	for _, table := range schema.Tables {
		if db.files[table], err = db.Lake.ListFiles(table); err != nil {
			return err
		}
	}
	if db.manifest, err = db.Lake.ReadManifest(); err != nil {
		return err
	}
	db.MissingFiles, err = db.manifest.ListMissingFiles()
	return err
}

// Close closes the database and releases the lake's read lock.
func (db *DB) Close() error {
	defer db.releaseLock()
	if db.cache != nil {
		db.cache.evict()
	}
	return db.executor.close()
}

// HasRows reports whether table has any rows, without a query.
func (db *DB) HasRows(table *schema.Table) bool { return len(db.files[table]) > 0 }

// HasSourceRows reports whether table has any rows of source, without a query.
func (db *DB) HasSourceRows(table *schema.Table, source string) bool {
	return slices.ContainsFunc(db.files[table], func(file lake.File) bool { return file.Source == source })
}

// ListUsers returns the sorted names of a team's members, or nil for one person's lake.
func (db *DB) ListUsers() []string {
	var users []string
	if db.Lake.Team != nil {
		for _, export := range db.Lake.Team.Exports {
			users = append(users, export.User)
		}
	}
	slices.Sort(users)
	return slices.Compact(users)
}
