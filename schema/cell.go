package schema

import (
	"bytes"
	"cmp"
	"reflect"
	"strings"
	"unsafe"
)

// Kind identifies a column's Go type, which determines its type in the lake.
type Kind int

// An empty Text and a zero Timestamp are stored as null.
const (
	Key       Kind = iota // ID
	Text                  // string
	Timestamp             // Time
	Int                   // int64
	Bool                  // bool
	OptInt                // Opt[int64]
	OptFloat              // Opt[float64]
	OptBool               // Opt[bool]
)

// SQLType returns the type that DuckDB gives a column of this kind.
func (k Kind) SQLType() string {
	return [...]string{
		Key: "varchar", Text: "varchar", Timestamp: "timestamptz", Int: "bigint",
		Bool: "boolean", OptInt: "bigint", OptFloat: "double", OptBool: "boolean",
	}[k]
}

// cellType has the operations on the cells of one Kind.
type cellType struct {
	kind    Kind
	isZero  func(cell unsafe.Pointer) bool
	compare func(a, b unsafe.Pointer) int
	copy    func(to, from unsafe.Pointer)
}

var cellTypes = map[reflect.Type]cellType{
	reflect.TypeFor[ID]():           newCellType(Key, func(a, b ID) int { return bytes.Compare(a[:], b[:]) }),
	reflect.TypeFor[string]():       newCellType(Text, strings.Compare),
	reflect.TypeFor[Time]():         newCellType(Timestamp, cmp.Compare[Time]),
	reflect.TypeFor[int64]():        newCellType(Int, cmp.Compare[int64]),
	reflect.TypeFor[bool]():         newCellType(Bool, compareBools),
	reflect.TypeFor[Opt[int64]]():   newOptCellType(OptInt, cmp.Compare[int64]),
	reflect.TypeFor[Opt[float64]](): newOptCellType(OptFloat, cmp.Compare[float64]),
	reflect.TypeFor[Opt[bool]]():    newOptCellType(OptBool, compareBools),
}

func newCellType[T comparable](kind Kind, compare func(a, b T) int) cellType {
	return cellType{
		kind: kind,
		isZero: func(cell unsafe.Pointer) bool {
			var zero T
			return *(*T)(cell) == zero
		},
		compare: func(a, b unsafe.Pointer) int { return compare(*(*T)(a), *(*T)(b)) },
		copy:    func(to, from unsafe.Pointer) { *(*T)(to) = *(*T)(from) },
	}
}

func newOptCellType[T int64 | float64 | bool](kind Kind, compare func(a, b T) int) cellType {
	t := newCellType(kind, func(a, b Opt[T]) int { return cmp.Or(compareBools(a.Valid, b.Valid), compare(a.Value, b.Value)) })
	t.isZero = func(cell unsafe.Pointer) bool { return !(*Opt[T])(cell).Valid }
	return t
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}

func (c *Column) getAddress(row Row) unsafe.Pointer { return unsafe.Add(row.base, c.offset) }
func (c *Column) isZero(row Row) bool               { return c.cellType.isZero(c.getAddress(row)) }
func (c *Column) compare(a, b Row) int              { return c.cellType.compare(c.getAddress(a), c.getAddress(b)) }
func (c *Column) copy(to, from Row)                 { c.cellType.copy(c.getAddress(to), c.getAddress(from)) }

// IsNull reports whether the column's cell in row is stored as null.
func (c *Column) IsNull(row Row) bool { return c.Kind != Int && c.Kind != Bool && c.isZero(row) }

// getCell panics if the column is not of the given kind, whose Go type is T.
func getCell[T any](c *Column, kind Kind, row Row) *T {
	if c.Kind != kind {
		panic("schema: accessor does not match the kind of column " + c.Name)
	}
	return (*T)(c.getAddress(row))
}

// KeyCell returns a pointer to the cell in row of a column of kind Key.
func (c *Column) KeyCell(row Row) *ID { return getCell[ID](c, Key, row) }

// TextCell returns a pointer to the cell in row of a column of kind Text.
func (c *Column) TextCell(row Row) *string { return getCell[string](c, Text, row) }

// TimeCell returns a pointer to the cell in row of a column of kind Timestamp.
func (c *Column) TimeCell(row Row) *Time { return getCell[Time](c, Timestamp, row) }

// IntCell returns a pointer to the cell in row of a column of kind Int.
func (c *Column) IntCell(row Row) *int64 { return getCell[int64](c, Int, row) }

// BoolCell returns a pointer to the cell in row of a column of kind Bool.
func (c *Column) BoolCell(row Row) *bool { return getCell[bool](c, Bool, row) }

// OptIntCell returns a pointer to the cell in row of a column of kind OptInt.
func (c *Column) OptIntCell(row Row) *Opt[int64] { return getCell[Opt[int64]](c, OptInt, row) }

// OptFloatCell returns a pointer to the cell in row of a column of kind OptFloat.
func (c *Column) OptFloatCell(row Row) *Opt[float64] { return getCell[Opt[float64]](c, OptFloat, row) }

// OptBoolCell returns a pointer to the cell in row of a column of kind OptBool.
func (c *Column) OptBoolCell(row Row) *Opt[bool] { return getCell[Opt[bool]](c, OptBool, row) }
