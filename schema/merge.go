package schema

import (
	"cmp"
	"slices"
)

// A mergeGroup is a set of columns whose values all come from one observation of a row.
type mergeGroup struct {
	columns          []*Column // in the order in which they are compared
	stampedColumns   []*Column // set by ValidateRow
	validatedColumns []*Column // checked by ValidateRow
}

func (g *mergeGroup) sortByRank() {
	getPosition := func(c *Column) int { return cmp.Or(max(c.rank, -c.rank), 1000) }
	slices.SortStableFunc(g.columns, func(a, b *Column) int { return getPosition(a) - getPosition(b) })
}

// Merge merges another observation of the same key into row, and reports whether
// row changed.
//
// Each merge group takes the values of the observation that is first in a total order over
// the group's columns. A minimum is commutative, associative and idempotent, so
// the lake cannot depend on the order of files, runs or repeats.
func (t *Table) Merge(row, other Row) (changed bool) {
	for _, g := range t.mergeGroups {
		if g.hasValues(other) && (!g.hasValues(row) || g.compare(other, row) < 0) {
			for _, c := range g.columns {
				c.copy(row, other)
			}
			changed = true
		}
	}
	return changed
}

// hasValues reports whether any column of the group is set in row.
func (g *mergeGroup) hasValues(row Row) bool {
	for _, c := range g.columns {
		if !c.isZero(row) {
			return true
		}
	}
	return false
}

// compare returns a negative number if a takes precedence over b. Nulls sort last.
func (g *mergeGroup) compare(a, b Row) int {
	for _, c := range g.columns {
		order := c.compare(a, b)
		if order == 0 {
			continue
		}
		if aNull, bNull := c.IsNull(a), c.IsNull(b); aNull || bNull {
			return compareBools(aNull, bNull)
		}
		if c.rank < 0 {
			return -order
		}
		return order
	}
	return 0
}
