package warehouse

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/duckdb/duckdb-go/v2/mapping"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/tokenlake/tokenlake/pipeline/sqlmodel"
	sqlv1 "github.com/tokenlake/tokenlake/sql/v1"
)

// executor is an in-memory DuckDB, which is opened by its first statement. Each statement has a new connection,
// and at most one runs per core.
type executor struct {
	slots          *semaphore.Weighted
	spillDirectory string
	zoneName       string // "" for the system's

	openOnce sync.Once
	openErr  error
	pool     *sql.DB
	database mapping.Database
}

func newExecutor() *executor {
	return &executor{
		slots:          semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))),
		spillDirectory: filepath.Join(os.TempDir(), "tokenlake-"+rand.Text()),
	}
}

func (e *executor) open(ctx context.Context) error {
	options := url.Values{
		"autoinstall_known_extensions": {"false"},
		"temp_directory":               {e.spillDirectory},
		// These three are for remote files, and slow the reading of local ones.
		"enable_external_file_cache": {"false"},
		"read_ahead_depth":           {"0"},
		"async_threads":              {"0"},
	}
	connector, err := duckdb.NewConnector("?"+options.Encode(), nil)
	if err != nil {
		return err
	}
	e.pool, e.database = sql.OpenDB(connector), getDatabaseHandle(connector)
	e.pool.SetMaxIdleConns(0)
	var group errgroup.Group
	for _, name := range []string{"system/configure.sql", "prelude/duckdb.sql"} {
		group.Go(func() error {
			statements, err := sqlv1.Files.ReadFile(name)
			return cmp.Or(err, executeUnprepared(ctx, e.database, sqlmodel.SQL(statements)))
		})
	}
	if e.zoneName != "" && executeUnprepared(ctx, e.database, "set global TimeZone = "+sqlmodel.QuoteText(e.zoneName)) != nil {
		err = cmp.Or(ctx.Err(), fmt.Errorf("%w %q", ErrUnknownZone, e.zoneName))
	}
	return cmp.Or(group.Wait(), err)
}

// acquireSlot waits until DuckDB is open and a core is free.
func (e *executor) acquireSlot(ctx context.Context) error {
	if e.openOnce.Do(func() { e.openErr = e.open(ctx) }); e.openErr != nil {
		return e.openErr
	}
	return e.slots.Acquire(ctx, 1)
}

func (e *executor) close() error {
	if e.pool == nil {
		return nil
	}
	return errors.Join(e.pool.Close(), os.RemoveAll(e.spillDirectory))
}

// execute runs statements that return no rows.
func (e *executor) execute(ctx context.Context, statements sqlmodel.SQL) error {
	if err := e.acquireSlot(ctx); err != nil {
		return err
	}
	defer e.slots.Release(1)
	return executeUnprepared(ctx, e.database, statements)
}

// query runs the statements of setup and then a query on one connection, and passes the query's rows to read.
func (e *executor) query(ctx context.Context, setup, query sqlmodel.SQL, read func(*sql.Rows) error) error {
	if err := e.acquireSlot(ctx); err != nil {
		return err
	}
	defer e.slots.Release(1)
	connection, err := e.pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer connection.Close()
	if setup != "" {
		if _, err := connection.ExecContext(ctx, string(setup)); err != nil {
			return err
		}
	}
	rows, err := connection.QueryContext(ctx, string(query))
	if err != nil {
		return err
	}
	defer rows.Close()
	if err := read(rows); err != nil {
		return err
	}
	return rows.Err()
}
