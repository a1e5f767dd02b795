package schema

import (
	"math/rand/v2"
	"reflect"
	"testing"
)

// newRandomRow returns a row of few distinct values, so that ties and nulls are common.
func newRandomRow(table *Table, random *rand.Rand) Row {
	row := table.NewRows(1)[0]
	for _, group := range table.mergeGroups {
		density := []int{0, 1, 3, 8}[random.IntN(4)] // in eighths
		for _, c := range group.columns {
			if random.IntN(8) >= density {
				continue
			}
			switch n := random.Int64N(3) - 1; c.Kind {
			case Key:
				c.KeyCell(row)[0] = byte(n)
			case Text:
				*c.TextCell(row) = FormatInt(n)
			case Timestamp:
				*c.TimeCell(row) = Time(n)
			case Int:
				*c.IntCell(row) = n
			case Bool:
				*c.BoolCell(row) = true
			case OptInt:
				*c.OptIntCell(row) = Some(n)
			case OptFloat:
				*c.OptFloatCell(row) = Some(float64(n))
			case OptBool:
				*c.OptBoolCell(row) = Some(n > 0)
			}
		}
	}
	return row
}

func TestMergeLaws(t *testing.T) {
	for _, table := range Tables {
		isEqual := func(a, b Row) bool { return reflect.DeepEqual(table.Record(a), table.Record(b)) }
		mergeRows := func(a, b Row) Row {
			row := table.NewRows(1)[0]
			reflect.ValueOf(table.Record(row)).Elem().Set(reflect.ValueOf(table.Record(a)).Elem())
			if changed := table.Merge(row, b); changed == isEqual(row, a) {
				t.Fatalf("%s: Merge reports changed = %t of %+v and %+v", table.Name, changed, table.Record(a), table.Record(b))
			}
			return row
		}
		random := rand.New(rand.NewPCG(1, 0))
		for range 500 {
			a, b, c := newRandomRow(table, random), newRandomRow(table, random), newRandomRow(table, random)
			for law, holds := range map[string]bool{
				"commutative": isEqual(mergeRows(a, b), mergeRows(b, a)),
				"associative": isEqual(mergeRows(mergeRows(a, b), c), mergeRows(a, mergeRows(b, c))),
				"idempotent":  isEqual(mergeRows(a, a), a) && isEqual(mergeRows(mergeRows(a, b), b), mergeRows(a, b)),
			} {
				if !holds {
					t.Fatalf("%s: merging is not %s for\n%+v\n%+v\n%+v", table.Name, law, table.Record(a), table.Record(b), table.Record(c))
				}
			}
		}
	}
}
