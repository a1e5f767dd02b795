package warehouse

import (
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/sqlmodel"
	"github.com/tokenlake/tokenlake/schema"
)

const lakeViewPrefix = "lake_"

// perCallTables have rows for every call, so they are most of a lake's files.
var perCallTables = []*schema.Table{schema.UsageEvents, schema.ToolCalls, schema.Messages}

// EscapeGlob escapes the characters of a path that DuckDB would take for a pattern.
var EscapeGlob = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace

// LakeTable is the data of the templates that read a table's files.
type LakeTable struct {
	*schema.Table
	Files         []lake.File
	Paths         []string // glob patterns
	HasAllColumns bool
	// HasOverlaps is true if several of a team's exports contain the same key.
	HasOverlaps bool
	// HasRetractions is true if one of a team's exports may have retracted a row of another.
	HasRetractions bool
}

// KeyName returns the name of the key column.
func (t LakeTable) KeyName() string { return t.Columns[0].Name }

// ColumnNames returns the names of the stored columns.
func (t LakeTable) ColumnNames() []string {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = column.Name
	}
	return names
}

// listLakeModels returns the models lake_TABLE, which have no file.
func listLakeModels() []*sqlmodel.Model {
	var models []*sqlmodel.Model
	for _, table := range schema.Tables {
		columns := map[string]string{"source": "The agent or tool that logged it."}
		for _, column := range table.Columns {
			columns[column.Name] = column.Doc
		}
		models = append(models, &sqlmodel.Model{Name: lakeViewPrefix + table.Name, Layer: sqlmodel.LayerLake, Header: sqlmodel.Header{
			Description: "The table " + table.Name + " as it is stored, without a report's filters other than --user.",
			Grain:       "one row per " + table.Grain, Key: []string{"source", table.Columns[0].Name}, Columns: columns,
		}})
	}
	return models
}

// findLakeTable returns the table that a model of the layer lake reads.
func findLakeTable(model *sqlmodel.Model) *schema.Table {
	return schema.Tables[slices.IndexFunc(schema.Tables, func(table *schema.Table) bool { return lakeViewPrefix+table.Name == model.Name })]
}

func (s *Session) chooseLakeTemplate(model *sqlmodel.Model) (name string, data LakeTable) {
	table := findLakeTable(model)
	if s.scope.SessionID != "" && slices.Contains(perCallTables, table) {
		return "system/read_session_rows", s.newLakeTable(table)
	}
	return "system/read_table", s.newLakeTable(table)
}

func (s *Session) newLakeTable(table *schema.Table) LakeTable {
	t := LakeTable{
		Table: table, HasAllColumns: s.Lake.HasAllColumns(table), HasOverlaps: s.hasOverlaps[table],
		HasRetractions: s.Lake.Team != nil && s.HasRows(schema.Retractions) && table != schema.Retractions,
	}
	// A row stays in the month of its first observation. A better observation can be much earlier, but only
	// moments later. The month of undated rows sorts last.
	firstMonth := s.scope.ReadFrom.UTC().AddDate(0, 0, -1).Format("2006-01")
	for _, file := range s.files[table] {
		if file.Month >= firstMonth || !slices.Contains(perCallTables, table) {
			t.Files, t.Paths = append(t.Files, file), append(t.Paths, EscapeGlob(s.Lake.Path(file)))
		}
	}
	return t
}
