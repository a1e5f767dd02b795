// Package sqlmodel loads the SQL files of sql/ as templates, and renders them.
//
// A file is a text/template, optionally preceded by a TOML [Header] in a block comment. Besides the functions
// that the caller of [Load] supplies, a template can call these:
//
//	ref NAME [DATA]     the name of a model's relation; the call declares the dependency
//	include NAME DATA   the text of another template
//	MACRO ARGUMENT...   the text of macros/MACRO.sql, in which each parameter is .NAME
//	literal VALUE       a value as an SQL literal; this is applied to the result of every action
//	identifier NAME     a quoted identifier; identifiers takes a list
//	type NAME           a type name
//
// The package does not depend on DuckDB.
package sqlmodel

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/pelletier/go-toml/v2"
)

// Layer is the directory of a file. It determines how the file can be used.
type Layer string

// The layers whose models are views that a query can name.
const (
	LayerMarts        Layer = "marts"
	LayerStaging      Layer = "staging"
	LayerLake         Layer = "lake"
	LayerData         Layer = "data"
	LayerChecks       Layer = "checks"
	LayerIntermediate Layer = "intermediate"
)

// The layers whose templates are used only by Go code or by other templates.
const (
	LayerMacros  Layer = "macros"
	LayerReports Layer = "reports"
	LayerSystem  Layer = "system"
	LayerPrelude Layer = "prelude"
)

// ViewLayers lists the layers of views, the most useful first.
var ViewLayers = []Layer{LayerMarts, LayerStaging, LayerLake, LayerData, LayerChecks, LayerIntermediate}

// Header is the metadata of a model or a macro.
type Header struct {
	Description string
	Grain       string
	// Key names the columns that identify a row.
	Key []string
	// Materialized models are computed once per scope, and not once per query.
	Materialized bool
	// Portable models, and all that they reference, are SQL that Spark also accepts.
	Portable bool
	// Parameters names the arguments of a macro.
	Parameters []string
	// Inherits names models and macros whose column descriptions apply here. A later one overrides an earlier one.
	Inherits []string
	// Columns maps a column's name to its description.
	Columns map[string]string
}

// Model is a parsed SQL file.
type Model struct {
	// Name is the file's base name for a view or a macro, REPORT/QUERY for a report's query, and otherwise its path.
	Name  string
	Layer Layer
	Header

	tree *parse.Tree // nil for a model that has no file
}

// parseModel splits the file at filePath into its header and its template text.
func parseModel(filePath, text string) (model *Model, body string, err error) {
	directory, name, _ := strings.Cut(strings.TrimSuffix(filePath, path.Ext(filePath)), "/")
	model = &Model{Name: name, Layer: Layer(directory)}
	if model.Layer == LayerSystem || model.Layer == LayerPrelude {
		model.Name = directory + "/" + name
	}
	body = text
	if rest, hasHeader := strings.CutPrefix(text, "/*"); hasHeader {
		var header string
		header, body, _ = strings.Cut(rest, "\n*/")
		if err := toml.NewDecoder(strings.NewReader(header)).DisallowUnknownFields().Decode(&model.Header); err != nil {
			return nil, "", fmt.Errorf("decode the header: %w", err)
		}
	}
	model.Description, model.Grain = joinLines(model.Description), joinLines(model.Grain)
	if model.IsView() && (model.Description == "" || model.Grain == "") {
		return nil, "", fmt.Errorf("the header of the view %s needs a description and a grain", model.Name)
	}
	return model, strings.TrimSpace(body), nil
}

// IsView reports whether a query can name the model.
func (m *Model) IsView() bool { return slices.Contains(ViewLayers, m.Layer) }

func joinLines(text string) string { return strings.Join(strings.Fields(text), " ") }
