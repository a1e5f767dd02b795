package warehouse

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/tokenlake/tokenlake/pipeline/sqlmodel"
)

// The driver prepares every statement before it runs it, and DuckDB then plans it twice. Creating the models through
// DuckDB's C interface instead saves 15% to 30% of a report's CPU time.

// getDatabaseHandle returns the handle of connector's database. The driver exports the C interface, but not this field.
func getDatabaseHandle(connector *duckdb.Connector) (handle mapping.Database) {
	handle.Ptr = reflect.ValueOf(connector).Elem().FieldByName("db").FieldByName("Ptr").UnsafePointer()
	return handle
}

// executeUnprepared runs statements on a new connection, and interrupts them if ctx is canceled.
func executeUnprepared(ctx context.Context, database mapping.Database, statements sqlmodel.SQL) error {
	var connection mapping.Connection
	if mapping.Connect(database, &connection) == mapping.StateError {
		return errors.New("cannot connect to DuckDB")
	}
	defer mapping.Disconnect(&connection)
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		mapping.Interrupt(connection)
		close(interrupted)
	})
	defer func() {
		if !stop() {
			<-interrupted // the connection must outlive the call of Interrupt
		}
	}()
	var result mapping.Result
	defer mapping.DestroyResult(&result)
	if mapping.Query(connection, string(statements), &result) == mapping.StateError {
		return cmp.Or(ctx.Err(), errors.New(mapping.ResultError(&result)))
	}
	return ctx.Err()
}
