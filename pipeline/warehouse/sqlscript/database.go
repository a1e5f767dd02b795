package sqlscript

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/sqlmodel"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

var databaseLayers = []sqlmodel.Layer{sqlmodel.LayerMarts, sqlmodel.LayerStaging, sqlmodel.LayerData}

// WriteDatabase atomically replaces path with a DuckDB database that has a table for each public view.
func WriteDatabase(ctx context.Context, session *warehouse.Session, path string) (err error) {
	views, err := session.Describe(ctx, slices.DeleteFunc(session.Catalog.ListViews(), isOmitted)...)
	if err != nil {
		return err
	}
	views = slices.DeleteFunc(views, func(view *warehouse.View) bool { return isOmitted(view.Model) })
	// DuckDB creates the file and its write-ahead log, so a private directory protects them.
	stagingDirectory := filepath.Join(filepath.Dir(path), ".tokenlake-"+rand.Text())
	if err := os.MkdirAll(stagingDirectory, 0o700); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(stagingDirectory)) }()
	stagedPath := filepath.Join(stagingDirectory, "snapshot.duckdb")
	err = session.Execute(ctx, "system/write_database", struct {
		Path  string
		Views []*warehouse.View
	}{stagedPath, views})
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	if err := os.Chmod(stagedPath, 0o600); err != nil {
		return err
	}
	return os.Rename(stagedPath, path)
}

func isOmitted(model *sqlmodel.Model) bool { return !slices.Contains(databaseLayers, model.Layer) }
