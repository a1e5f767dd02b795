// Package sqlquery runs a user's own SQL, and lists and describes the views.
package sqlquery

import (
	"context"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strings"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/tokenlake/tokenlake/pipeline/calendar"
	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// Result is the rows of a query, whose columns are known only at run time.
type Result struct {
	report.WithoutMeta
	columns []string
	rows    [][]any
}

// Run runs a user's SQL over the views.
func Run(ctx context.Context, session *warehouse.Session, query string) (*Result, error) {
	if strings.TrimSpace(query) == "" {
		return nil, errNoQuery
	}
	var result *Result
	err := session.RunUserQuery(ctx, query, func(rows *sql.Rows) (err error) {
		result, err = scanResult(rows, session.Zone)
		return err
	})
	if err != nil {
		return nil, formatQueryError(err, query, session.Catalog.ListViews())
	}
	return result, nil
}

func scanResult(rows *sql.Rows, zone *time.Location) (*Result, error) {
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	result := &Result{}
	for _, t := range types {
		result.columns = append(result.columns, t.Name())
	}
	for rows.Next() {
		cells, targets := make([]any, len(types)), make([]any, len(types))
		for i := range cells {
			targets[i] = &cells[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		for i, cell := range cells {
			cells[i] = convertValue(cell, types[i].DatabaseTypeName(), zone)
		}
		result.rows = append(result.rows, cells)
	}
	return result, nil
}

// convertValue turns one of the driver's values into one that JSON can hold.
func convertValue(value any, sqlType string, zone *time.Location) any {
	switch value := value.(type) {
	case duckdb.Decimal:
		return json.Number(value.String())
	case *big.Int:
		return json.Number(value.String())
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return nil
		}
	case duckdb.Interval:
		return formatInterval(value)
	case []byte:
		return hex.EncodeToString(value)
	case time.Time:
		switch strings.TrimSuffix(sqlType, "[]") {
		case "DATE":
			return calendar.NewDate(value)
		case "TIMESTAMP":
			return value.Format("2006-01-02T15:04:05.999999")
		case "TIME":
			return value.Format("15:04:05.999999")
		}
		return value.In(zone)
	case []any:
		for i, item := range value {
			value[i] = convertValue(item, sqlType, zone)
		}
	case map[string]any: // the driver's representation of a struct
		for key, item := range value {
			value[key] = convertValue(item, "", zone)
		}
	}
	return value
}

// formatInterval omits the parts that are zero, as in "2 days 1h30m0s".
func formatInterval(i duckdb.Interval) string {
	var parts []string
	if i.Months != 0 {
		parts = append(parts, render.FormatPlural(int(i.Months), "month"))
	}
	if i.Days != 0 {
		parts = append(parts, render.FormatPlural(int(i.Days), "day"))
	}
	if i.Micros != 0 || len(parts) == 0 {
		parts = append(parts, (time.Duration(i.Micros) * time.Microsecond).String())
	}
	return strings.Join(parts, " ")
}

// MarshalJSON encodes the rows as an array of objects.
func (q *Result) MarshalJSON() ([]byte, error) {
	objects := make([]render.Object, len(q.rows))
	for i, row := range q.rows {
		for j, name := range q.columns {
			objects[i] = append(objects[i], render.Member{Key: name, Value: row[j]})
		}
	}
	return json.Marshal(objects)
}

// flattenValue encodes a list, a struct or a map as JSON text, for formats without nesting.
func flattenValue(value any) any {
	switch value.(type) {
	case []any, map[string]any, duckdb.OrderedMap:
		text, _ := json.Marshal(value) // convertValue returns only values that json.Marshal accepts
		return string(text)
	default:
		return value
	}
}

// ListCSVTables implements report.Report.
func (q *Result) ListCSVTables() []render.CSVTable {
	sheet := render.CSVTable{}
	for _, name := range q.columns {
		sheet.Header = append(sheet.Header, render.FormatCSVField(name))
	}
	for _, row := range q.rows {
		fields := make([]string, len(row))
		for i, cell := range row {
			fields[i] = render.FormatCSVField(flattenValue(cell))
		}
		sheet.Rows = append(sheet.Rows, fields)
	}
	return []render.CSVTable{sheet}
}

// WriteMarkdown implements report.Report.
func (q *Result) WriteMarkdown(d *render.Document) {
	if len(q.rows) == 0 {
		d.Paragraph("No rows.")
		return
	}
	var columns []render.Column[[]any]
	for i, name := range q.columns {
		column := render.NewNumberColumn(name, func(row []any) string {
			switch cell := flattenValue(row[i]).(type) {
			case nil:
				return "NULL"
			case float64: // drops the floating-point rounding error in the last digits
				return fmt.Sprintf("%.12g", cell)
			case string:
				return cell + strings.Repeat(" ", 1-min(1, len(cell))) // keeps a column of empty texts
			default:
				return render.FormatPlain(cell)
			}
		})
		for _, row := range q.rows {
			if _, isText := flattenValue(row[i]).(string); isText {
				column.IsRightAligned = false
			}
		}
		columns = append(columns, column)
	}
	render.Table(d, q.rows, columns...)
}
