package sourcetest

import (
	"database/sql"
	"embed"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	_ "modernc.org/sqlite" // the driver for fixtures that have a database

	"github.com/tokenlake/tokenlake/pipeline/source"
)

// fixtureFiles has a small home directory per source, for the tests of its adapter and those of the lake.
// Its records are from the first minute after 2026-12-20T10:00Z, and its private texts contain "secret".
//
//go:embed fixtures/*.txtar
var fixtureFiles embed.FS

func listFixtureFiles(t testing.TB, sourceName string) []txtar.File {
	t.Helper()
	data, err := fixtureFiles.ReadFile("fixtures/" + sourceName + ".txtar")
	requireNoError(t, err)
	return txtar.Parse(data).Files
}

// WriteFixture writes a source's fixture into home. The contents of a .sqlite file are the SQL that creates it.
func WriteFixture(t testing.TB, sourceName, home string) {
	t.Helper()
	for _, file := range listFixtureFiles(t, sourceName) {
		path := filepath.Join(home, filepath.FromSlash(file.Name))
		requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		if filepath.Ext(path) != ".sqlite" {
			requireNoError(t, os.WriteFile(path, file.Data, 0o600))
			continue
		}
		db, err := sql.Open("sqlite", path+"?_pragma=synchronous(off)")
		requireNoError(t, err)
		_, err = db.ExecContext(t.Context(), string(file.Data))
		requireNoError(t, err)
		requireNoError(t, db.Close())
	}
}

// NewFixtureHome returns a new home directory that has a source's fixture.
func NewFixtureHome(t testing.TB, sourceName string) string {
	t.Helper()
	home := t.TempDir()
	WriteFixture(t, sourceName, home)
	return home
}

// FuzzFixtureFile is Fuzz, seeded with the file at path in the adapter's fixture.
func FuzzFixtureFile(f *testing.F, adapter source.Adapter, path string) {
	for _, file := range listFixtureFiles(f, adapter.Describe().Name) {
		if file.Name == path {
			Fuzz(f, adapter, path, string(file.Data))
			return
		}
	}
	f.Fatalf("the fixture has no file %s", path)
}
