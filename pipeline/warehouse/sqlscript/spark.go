package sqlscript

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/sqlmodel"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// SparkLocations are directories as Spark names them: paths, or URIs such as s3a://bucket/lake.
type SparkLocations struct {
	Lake string // by default, the lake's local directory
	Work string // for the rows of materialized models
}

// applicationID is a variable that Spark substitutes. Applications can have different filters, so each has a work directory of its own.
const applicationID = "${spark.app.id}"

// sparkView is a view, and at most one way to get its rows other than by its query.
type sparkView struct {
	warehouse.View
	Path, BasePath string // of a table's files
	JSON, RowType  string // of a seed
	WorkDirectory  string // of a materialized model
}

var (
	escapeHadoopGlob = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, "*", `\*`, "?", `\?`, ",", `\,`).Replace
	convertType      = strings.NewReplacer("varchar[]", "array<string>", "double[]", "array<double>", "varchar", "string", "timestamptz", "timestamp").Replace
)

// BuildSpark returns the script that creates the portable views in Apache Spark. Each semicolon in it ends a statement.
func BuildSpark(ctx context.Context, session *warehouse.Session, locations SparkLocations) (string, error) {
	portable := slices.DeleteFunc(session.Catalog.ListViews(), func(model *sqlmodel.Model) bool { return !model.Portable })
	views, err := session.Describe(ctx, portable...)
	if err != nil {
		return "", err
	}
	locations.Lake = strings.TrimSuffix(cmp.Or(locations.Lake, filepath.ToSlash(session.Lake.Dir)), "/")
	data := scriptData[*sparkView]{TimeZone: session.Zone.String()}
	for _, view := range views {
		if !view.Model.IsView() { // Spark merges a team's exports with window functions instead
			continue
		}
		scriptView, err := newSparkView(ctx, session, view, locations)
		if err != nil {
			return "", err
		}
		data.Views = append(data.Views, scriptView)
	}
	script, err := session.Render("system/spark_script", data)
	converted := strings.ReplaceAll(convertDialect(string(script)), escapeLiteral(applicationID), applicationID)
	return formatHeader(session, "Apache Spark 4.1 or later") + converted + "\n", err
}

func newSparkView(ctx context.Context, session *warehouse.Session, view *warehouse.View, locations SparkLocations) (*sparkView, error) {
	v := &sparkView{View: *view}
	var members []string
	for i, column := range v.Columns {
		v.Columns[i].Type = convertType(column.Type)
		members = append(members, fmt.Sprintf("`%s`: %s", column.Name, v.Columns[i].Type))
	}
	switch {
	case v.Table != nil && len(v.Table.Files) == 0:
		v.Query = sqlmodel.SQL(convertType(string(v.Query)))
	case v.Table != nil && session.Lake.Team == nil:
		v.Path = escapeHadoopGlob(locations.Lake) + "/" + v.Table.Name
	case v.Table != nil:
		var paths []string
		for _, file := range v.Table.Files {
			// Expanding the braces removes one level of escapes.
			paths = append(paths, escapeHadoopGlob(escapeHadoopGlob(filepath.ToSlash(file.RelativePath()))))
		}
		v.Path, v.BasePath = escapeHadoopGlob(locations.Lake)+"/{"+strings.Join(paths, ",")+"}", locations.Lake
	case v.Model.Layer == sqlmodel.LayerData:
		rows, err := warehouse.QueryRow[struct {
			JSON string `db:"json"`
		}](ctx, session, "system/seed_as_json", v.Model)
		if err != nil {
			return nil, err
		}
		v.JSON, v.RowType = rows.JSON, "array<struct<"+strings.Join(members, ", ")+">>"
	case v.Model.Materialized:
		v.WorkDirectory = locations.Work + "/" + applicationID + "/" + v.Name
	}
	return v, nil
}

var (
	dialectTokenPattern = regexp.MustCompile(`(?m)^[ \t]*--.*\n|--.*|(?:not )?\bmaterialized |\* exclude\b|'(?:[^']|'')*'`)
	escapeLiteral       = strings.NewReplacer("''", `\'`, `\`, `\\`, ";", `\u003b`, "${", `\u0024{`, "\n", `\n`, "\r", `\r`).Replace
)

// convertDialect rewrites standard string literals, in which Spark would take a backslash for an escape and ${ for
// a variable. It removes comments and DuckDB's materialization hints, and renames exclude. No semicolon remains in a
// literal, because PySpark runs one statement at a time and its users must split the script.
func convertDialect(script string) string {
	return dialectTokenPattern.ReplaceAllStringFunc(script, func(token string) string {
		if token == "* exclude" {
			return "* except"
		}
		if token[0] != '\'' {
			return ""
		}
		return "'" + escapeLiteral(token[1:len(token)-1]) + "'"
	})
}
