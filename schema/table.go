// Package schema declares each table of the lake once, as a Go struct. The
// Parquet schema, the column docs and the merge of two observations of a row
// all follow from the struct's tags:
//
//	col    the column's name; the first column is the key
//	doc    what the column means
//	rank   its position in the merge order: 1 is compared first, the
//	       smaller value wins, and a minus sign makes the larger win
//	stamp  the value that the pipeline assigns: host, file, line or parser
//	max    the largest valid value; a record above it is skipped
//	share  its treatment in an export; see ExportPolicy
//	enum   instead of share: the values, joined by commas, that an export reveals
//	part   on an embedded struct: its columns form a merge group, which
//	       is merged independently of the other columns
package schema

import (
	"fmt"
	"reflect"
	"strconv"
	"unsafe"
)

// Record is a pointer to the row struct of some table.
type Record interface{ Table() *Table }

// Table describes one table of the lake.
type Table struct {
	Name    string
	Grain   string // what one row is
	Columns []*Column
	Texts   []*Column // those of kind Text
	// ProjectColumn has the directory in which a session or command ran; nil if the table has none.
	ProjectColumn *Column

	rowType     reflect.Type
	mergeGroups []*mergeGroup
	cloneRow    func(Row) Row
}

// Column describes one column of a table.
type Column struct {
	Name   string
	Doc    string
	Kind   Kind
	Index  int // its index in Table.Columns
	Serial int // its number among the columns of all tables
	Share  ExportPolicy
	// EnumValues is the vocabulary of a column whose Share is ExportEnum.
	EnumValues []string

	cellType cellType
	offset   uintptr
	rank     int
	stamp    string
	max      float64
}

var columnCount int

// declareTable reads a table's description from the tags of its row struct.
func declareTable[R any](name, grain string) *Table {
	t := &Table{Name: name, Grain: grain, rowType: reflect.TypeFor[R](), mergeGroups: []*mergeGroup{{}}}
	t.cloneRow = func(row Row) Row { return Row{unsafe.Pointer(new(*(*R)(row.base)))} }
	t.addFields(t.rowType, 0, t.mergeGroups[0])
	if t.Columns[0].Kind != Key {
		panic("schema: the first field of " + name + " must be its ID")
	}
	t.mergeGroups[0].columns = t.mergeGroups[0].columns[1:] // observations of a row share its key
	for _, group := range t.mergeGroups {
		group.sortByRank()
	}
	return t
}

func (t *Table) addFields(structType reflect.Type, base uintptr, group *mergeGroup) {
	for field := range structType.Fields() {
		if field.Anonymous {
			fieldGroup := group
			if field.Tag.Get("part") != "" {
				fieldGroup = &mergeGroup{}
				t.mergeGroups = append(t.mergeGroups, fieldGroup)
			}
			t.addFields(field.Type, base+field.Offset, fieldGroup)
			continue
		}
		cellType, ok := cellTypes[field.Type]
		if !ok {
			panic(fmt.Sprintf("schema: %s.%s has the unsupported type %s", t.Name, field.Name, field.Type))
		}
		c := &Column{
			Name: field.Tag.Get("col"), Doc: field.Tag.Get("doc"), Kind: cellType.kind, Index: len(t.Columns), Serial: columnCount,
			cellType: cellType, offset: base + field.Offset, stamp: field.Tag.Get("stamp"),
		}
		c.Share, c.EnumValues = parseExportPolicy(c, field.Tag)
		// An absent tag parses as zero, which means no rank and no limit.
		c.rank, _ = strconv.Atoi(field.Tag.Get("rank"))
		c.max, _ = strconv.ParseFloat(field.Tag.Get("max"), 64)
		t.Columns = append(t.Columns, c)
		group.columns = append(group.columns, c)
		if c.Kind == Text {
			t.Texts = append(t.Texts, c)
		}
		if c.Name == "project" {
			t.ProjectColumn = c
		}
		if c.stamp != "" {
			group.stampedColumns = append(group.stampedColumns, c)
		} else if c.max != 0 || c.Kind == Timestamp {
			group.validatedColumns = append(group.validatedColumns, c)
		}
		columnCount++
	}
}

// Parts returns the columns of each merge group, in comparison order. The first
// group has the columns without a part tag. No group includes the key.
func (t *Table) Parts() [][]*Column {
	var groups [][]*Column
	for _, group := range t.mergeGroups {
		groups = append(groups, group.columns)
	}
	return groups
}

// Rank returns the column's rank tag: negative if the larger value wins, 0 if it has none.
func (c *Column) Rank() int { return c.rank }

// IsStamped reports whether the pipeline fills the column in, so that it can differ between lakes.
func (c *Column) IsStamped() bool { return c.stamp != "" }
