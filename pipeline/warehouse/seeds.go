package warehouse

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/prices"
	"github.com/tokenlake/tokenlake/pipeline/source/registry"
	sqlv1 "github.com/tokenlake/tokenlake/sql/v1"
)

// settingsRow is the one row of the model assumptions.
type settingsRow struct {
	TimeZone   string `json:"time_zone"`
	SQLVersion string `json:"sql_version"`
	PricesDate string `json:"prices_date"`
	config.Settings
}

// ingestRunRow is a row of the view ingest_runs. Two runs can have the same time, so they are numbered.
type ingestRunRow struct {
	Number int `json:"run_number"`
	lake.Run
}

// budgetRow is a row of the view budgets.
type budgetRow struct {
	Number      int       `json:"budget"`
	IsPlan      bool      `json:"is_plan"`
	Period      string    `json:"period"`
	LimitUSD    float64   `json:"limit_usd"`
	Project     string    `json:"project,omitempty"`
	EachProject bool      `json:"each_project"`
	Source      string    `json:"source,omitempty"`
	User        string    `json:"user,omitempty"`
	FirstDay    string    `json:"first_day"`
	LastDay     string    `json:"last_day"`
	AsOf        time.Time `json:"as_of"`
}

// loadSeed is the template function seed.
func (s *Session) loadSeed(name string) (seed, error) {
	switch name {
	case "prices":
		return encodePrices(s.DB, name, (*prices.Table).ListPeriods)
	case "price_names":
		return encodePrices(s.DB, name, (*prices.Table).ListNames)
	case "price_steps":
		return encodePrices(s.DB, name, (*prices.Table).ListPromptRanges)
	case "user_models":
		return encodePrices(s.DB, name, (*prices.Table).ListUserModels)
	case "settings":
		return encodeStructs([]settingsRow{{s.Zone.String(), sqlv1.Version, sqlv1.PricesDate, s.scope.Settings}})
	case "clock":
		return encodeStructs([]struct {
			Now time.Time `json:"now"`
		}{{s.Now}})
	case "ingest_runs":
		runs, err := s.Lake.ReadRuns()
		if err != nil {
			return seed{}, inputError{err}
		}
		rows := make([]ingestRunRow, len(runs))
		for i, run := range runs {
			rows[i] = ingestRunRow{i + 1, run}
		}
		return encodeStructs(rows)
	case "budgets":
		return encodeStructs(s.listBudgets())
	case "project_directories":
		projects, err := s.getProjectMap()
		if err != nil {
			return seed{}, err
		}
		return encodeStructs(projects.Assignments)
	case "source_capabilities":
		return encodeStructs(registry.ListDescriptors())
	default:
		return seed{}, fmt.Errorf("unknown seed %q", name)
	}
}

// encodePrices encodes a seed once per database, because the prices do not depend on the scope.
func encodePrices[T any](db *DB, name string, listRows func(*prices.Table) []T) (seed, error) {
	encode, _ := db.priceSeeds.LoadOrStore(name, sync.OnceValues(func() (seed, error) {
		table, err := db.LoadPrices()
		if err != nil {
			return seed{}, inputError{err}
		}
		return encodeStructs(listRows(table))
	}))
	return encode.(func() (seed, error))()
}

func (s *Session) listBudgets() []budgetRow {
	asOf, lastDay := s.Now, calendar.NewDate(s.Now)
	if until := s.scope.BudgetPeriod.Until; !until.IsZero() && !until.After(s.Now) {
		asOf, lastDay = until, calendar.NewDate(until.In(s.Zone).Add(-time.Microsecond))
	}
	firstDay := lastDay
	if since := s.scope.BudgetPeriod.Since; !since.IsZero() {
		firstDay = calendar.NewDate(since.In(s.Zone))
	}
	rows := []budgetRow{}
	addRow := func(budget config.Budget, isPlan bool) {
		row := budgetRow{
			IsPlan: isPlan, Period: budget.Period, LimitUSD: budget.LimitUSD, Source: budget.Source,
			EachProject: budget.Project == config.EachProject, FirstDay: firstDay.String(), LastDay: lastDay.String(), AsOf: asOf,
		}
		if !row.EachProject {
			row.Project = budget.Project
		}
		for _, row.User = range s.expandUser(budget.User) {
			row.Number = len(rows) + 1
			rows = append(rows, row)
		}
	}
	for _, budget := range s.scope.Budgets {
		addRow(budget, false)
	}
	for _, plan := range s.scope.Plans {
		addRow(plan.AsBudget(), true)
	}
	return rows
}

// expandUser returns the users that a budget or a plan with that user is repeated for.
func (s *Session) expandUser(user string) []string {
	if user != config.EachUser {
		return []string{user}
	}
	if users := s.ListUsers(); len(users) > 0 {
		return users
	}
	return []string{""}
}

// loadCSVSeed is the template function csv. It returns data/NAME.csv as text columns, with null for an empty cell.
func loadCSVSeed(name string) (seed, error) {
	records, err := readCSV(name)
	if err != nil {
		return seed{}, err
	}
	columns := []seedColumn{{"line", "bigint"}}
	for _, column := range records[0] {
		columns = append(columns, seedColumn{column, "varchar"})
	}
	var rows []map[string]string
	for i, record := range records[1:] {
		row := map[string]string{"line": strconv.Itoa(i + 2)}
		for j, cell := range record {
			if cell != "" {
				row[records[0][j]] = cell
			}
		}
		rows = append(rows, row)
	}
	return encodeSeed(rows, columns)
}

// loadCSVValues is the template function csvValues. It returns the first column of data/NAME.csv,
// for a list that is cheaper to plan as literals than as a table.
func loadCSVValues(name string) ([]string, error) {
	records, err := readCSV(name)
	if err != nil {
		return nil, err
	}
	var values []string
	for _, record := range records[1:] {
		values = append(values, record[0])
	}
	return values, nil
}

func readCSV(name string) ([][]string, error) {
	data, err := sqlv1.Files.ReadFile("data/" + name + ".csv")
	if err != nil {
		return nil, err
	}
	records, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("data/%s.csv: %w", name, err)
	}
	return records, nil
}

// getPattern is the template function pattern. It returns a regular expression that SQL shares with Go.
func getPattern(name string) (string, error) {
	switch name {
	case "model_name":
		return sqlv1.ModelNamePattern, nil
	case "model_suffix":
		return sqlv1.ModelSuffixPattern, nil
	case "date_suffix":
		return sqlv1.DateSuffixPattern, nil
	default:
		return "", fmt.Errorf("unknown pattern %q", name)
	}
}
