package warehouse

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/schema"
)

var testNow = time.Date(2026, 12, 30, 12, 0, 0, 0, time.UTC)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func getMonthStart(month time.Month) time.Time {
	return time.Date(2026, month, 1, 0, 0, 0, 0, time.UTC)
}

// openTestDB returns a database with one call on the 15th of October, November and December. Call number i, from 0, has
// the session "si" and 2^i million input tokens at one dollar per million, so that a sum of costs identifies its calls.
func openTestDB(t *testing.T, prices string) *DB {
	directory := t.TempDir()
	configPath := filepath.Join(directory, "config.toml")
	requireNoError(t, os.WriteFile(configPath, []byte(`time_zone = "UTC"`), 0o600))
	requireNoError(t, os.WriteFile(filepath.Join(directory, "prices.csv"), []byte(prices), 0o600))
	cfg, err := config.Load(configPath)
	requireNoError(t, err)

	writer, err := lake.OpenWriter(t.Context(), filepath.Join(directory, "lake"), lake.WriterOptions{})
	requireNoError(t, err)
	batch := schema.NewBatch(schema.UsageEvents)
	for i, project := range []string{"/src/shop", "/src/shop-api", `C:\Src\Shop\web`} {
		event := &schema.UsageEvent{ID: schema.NewID(project)}
		event.OccurredAt = schema.NewTime(getMonthStart(time.October+time.Month(i)).AddDate(0, 0, 14))
		event.SessionID, event.Project, event.Scope = fmt.Sprint("s", i), project, schema.ScopeMain
		event.Model, event.InputTokens = "test-model", 1_000_000<<i
		batch.Add(schema.NewRow(event))
	}
	_, err = writer.Merge(lake.Batch{Source: "claude", Batch: batch})
	requireNoError(t, err)
	requireNoError(t, writer.Close())

	opened, err := lake.Open(writer.Dir)
	requireNoError(t, err)
	db, err := Open(t.Context(), opened, *cfg, testNow)
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, db.Close()) })
	return db
}

const testPrices = "provider,model,input,output\nanthropic,test-model,1,1\n"

func queryNumber(t *testing.T, session *Session, query string) (number float64, err error) {
	err = session.RunUserQuery(t.Context(), query, func(rows *sql.Rows) error {
		rows.Next()
		return rows.Scan(&number)
	})
	return number, err
}

func TestConcurrentSessionsKeepTheirScopes(t *testing.T) {
	all := openTestDB(t, testPrices).NewSession(Filter{})
	withFilter := func(filter Filter) *Session { return all.WithScope(func(scope *Scope) { scope.Filter = filter }) }
	fromNovember := all.WithPeriod(Period{Since: getMonthStart(time.November)})
	expectedUSD := map[*Session]float64{
		all:          7,
		fromNovember: 6,
		fromNovember.WithPeriod(Period{Since: getMonthStart(time.January), Until: getMonthStart(time.December)}): 2,
		all.WithScope(func(scope *Scope) { scope.ReadFrom = getMonthStart(time.December).AddDate(0, 0, 2) }):     4,
		withFilter(Filter{SessionID: "s0"}):                      1,
		withFilter(Filter{Projects: []string{"shop"}}):           5,
		withFilter(Filter{Projects: []string{"/src/shop//"}}):    1,
		withFilter(Filter{Projects: []string{"c:/src", "it's"}}): 4,
		withFilter(Filter{Sources: []string{"codex"}}):           0,
	}
	var group sync.WaitGroup
	for session, expected := range expectedUSD {
		for _, view := range []string{"spend", "coverage_groups"} { // a view, and a materialized model
			group.Go(func() {
				actual, err := queryNumber(t, session, "select coalesce(sum(cost_usd), 0) from "+view)
				if err != nil || fmt.Sprintf("%.6f", actual) != fmt.Sprintf("%.6f", expected) {
					t.Errorf("%s in the scope %+v costs %v (error %v), expected %v", view, session.Scope().Filter, actual, err, expected)
				}
			})
		}
	}
	group.Wait()
}

func TestScopeIsImmutable(t *testing.T) {
	sources := []string{"claude"}
	session := openTestDB(t, testPrices).NewSession(Filter{Sources: sources})
	sources[0] = "codex"
	session.Scope().Sources[0] = "pi"
	session.WithScope(func(scope *Scope) { scope.Sources[0] = "gemini" })
	if actual := session.Scope().Sources; !slices.Equal(actual, []string{"claude"}) {
		t.Errorf("the scope has the sources %v, expected [claude]", actual)
	}
}

func TestSessionsShareUnaffectedRelations(t *testing.T) {
	all := openTestDB(t, testPrices).NewSession(Filter{})
	december := all.WithPeriod(Period{Since: getMonthStart(time.December)})
	for name, expected := range map[string]bool{"model_prices": true, "spend": false} {
		first, err := all.resolve(name, nil)
		requireNoError(t, err)
		second, err := december.resolve(name, nil)
		requireNoError(t, err)
		if isShared := first == second; isShared != expected {
			t.Errorf("%s is shared: %t, expected %t", name, isShared, expected)
		}
	}
}

// The prices are invalid, so a query fails if it creates a view that needs them.
func TestUserQueryCreatesOnlyTheViewsThatItReads(t *testing.T) {
	session := openTestDB(t, "model,input,output\ntest-model,many,1\n").NewSession(Filter{})
	for query, expected := range map[string]float64{
		"select length('waste') as spend -- from spend":                              5,
		`select count(*) from usage_events as a, "LAKE_usage_events" as b`:           9,
		"create temp table copied as from usage_events; select count(*) from copied": 3,
	} {
		if actual, err := queryNumber(t, session, query); actual != expected || err != nil {
			t.Errorf("%s returned %v (error %v), expected %v", query, actual, err, expected)
		}
	}
	if _, err := queryNumber(t, session, "select count(*) from spend"); err == nil {
		t.Error("spend was created with invalid prices")
	}
}

func TestUserQueryCanComputeViewName(t *testing.T) {
	if testing.Short() {
		t.Skip("creates every view")
	}
	session := openTestDB(t, testPrices).NewSession(Filter{})
	if actual, err := queryNumber(t, session, "select count(*) from query_table('sp' || 'end')"); actual != 3 || err != nil {
		t.Errorf("the query returned %v (error %v), expected 3", actual, err)
	}
}
