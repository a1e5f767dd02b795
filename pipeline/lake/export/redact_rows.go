package export

import (
	"slices"
	"strconv"

	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/schema"
)

// rowRedactor applies each column's schema.ExportPolicy to rows, in place.
type rowRedactor struct {
	textRedactor
	user          string
	shownPolicies []schema.ExportPolicy

	partition lake.File           // the partition of the previous rows, without a file name
	keyCounts map[schema.ID]int64 // the number of rows in partition with the same revealed values
}

// redactRows must receive the files of a partition consecutively.
func (r *rowRedactor) redactRows(file lake.File, rows []schema.Row) {
	if partition := (lake.File{Table: file.Table, Source: file.Source, Month: file.Month}); partition != r.partition {
		r.partition, r.keyCounts = partition, map[schema.ID]int64{}
	}
	caches := make([]map[string]string, len(file.Table.Columns))
	for i := range caches {
		caches[i] = map[string]string{"": ""}
	}
	redactCell := func(column *schema.Column, row schema.Row) string {
		text := *column.TextCell(row)
		redacted, isCached := caches[column.Index][text]
		if !isCached {
			redacted = r.redactText(column, text)
			caches[column.Index][text] = redacted
		}
		return redacted
	}
	// The key is the first column, so deriveKey sees the other cells unchanged.
	for _, column := range file.Table.Columns {
		if column.Share == schema.ExportPlain || slices.Contains(r.shownPolicies, column.Share) {
			continue
		}
		for _, row := range rows {
			switch {
			case column.Share == schema.ExportUser:
				*column.TextCell(row) = r.user
			case column.Share == schema.ExportRekey:
				*column.KeyCell(row) = r.deriveKey(file.Table, row, redactCell)
			case column.Kind == schema.Key:
				*column.KeyCell(row) = r.computeHash("key", column.KeyCell(row).String())
			case column.Kind == schema.Text:
				*column.TextCell(row) = redactCell(column, row)
			case !column.IsNull(row):
				number := column.OptIntCell(row)
				number.Value = int64(r.computeHash("number", schema.FormatInt(number.Value)).Prefix())
			}
		}
	}
}

// deriveKey returns a key derived from the cells that a default export reveals. It does not use the secret,
// so a record has the same key in every member's export. It skips null cells, so a new column changes no key.
func (r *rowRedactor) deriveKey(table *schema.Table, row schema.Row, redactCell func(*schema.Column, schema.Row) string) schema.ID {
	parts := []string{"export", table.Name}
	for _, column := range table.Columns {
		isRevealed := column.Share == schema.ExportPlain || column.Kind == schema.Text && redactCell(column, row) == *column.TextCell(row)
		if isRevealed && !column.IsStamped() && !column.IsNull(row) {
			parts = append(parts, column.Name, formatKeyPart(column, row))
		}
	}
	contentKey := schema.NewID(parts...)
	r.keyCounts[contentKey]++
	return schema.NewID(contentKey.String(), schema.FormatInt(r.keyCounts[contentKey]))
}

func formatKeyPart(column *schema.Column, row schema.Row) string {
	switch column.Kind {
	case schema.Text:
		return *column.TextCell(row)
	case schema.Timestamp:
		return schema.FormatInt(int64(*column.TimeCell(row)))
	case schema.Int:
		return schema.FormatInt(*column.IntCell(row))
	case schema.OptInt:
		return schema.FormatInt(column.OptIntCell(row).Value)
	case schema.Bool:
		return strconv.FormatBool(*column.BoolCell(row))
	default:
		return ""
	}
}
