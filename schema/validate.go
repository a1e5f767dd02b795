package schema

import (
	"fmt"
	"math"
	"time"
)

// RecordContext holds the values that ValidateRow assigns to the columns with a stamp tag.
type RecordContext struct {
	Host   string
	File   string
	Line   int64 // 0 where the input has no lines
	Parser int64
}

// A timestamp outside [earliestTime, latestTime) indicates a wrong clock or unit.
var (
	earliestTime = NewTime(time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC))
	latestTime   = NewTime(time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC))
)

// IsInValidRange reports whether a record can have been logged at t.
func (t Time) IsInValidRange() bool { return earliestTime <= t && t < latestTime }

// ValidateRow sets the stamped columns of each non-empty merge group of row from
// context. It returns an error if a timestamp is out of range or a number exceeds
// its max tag. The error text is part of a skipped record's key and must not change.
func (t *Table) ValidateRow(row Row, context *RecordContext) error {
	for _, group := range t.mergeGroups {
		if !group.hasValues(row) {
			continue
		}
		for _, c := range group.stampedColumns {
			c.applyStamp(row, context)
		}
		for _, c := range group.validatedColumns {
			switch {
			case c.isZero(row):
			case c.Kind == Timestamp:
				if !c.TimeCell(row).IsInValidRange() {
					return fmt.Errorf("%s is outside the years 2020 to 2099", c.Name)
				}
			case !(c.getMagnitude(row) <= c.max): // negated to reject NaN too
				return fmt.Errorf("%s is above the limit of %.0f", c.Name, c.max)
			}
		}
	}
	return nil
}

func (c *Column) applyStamp(row Row, context *RecordContext) {
	if !c.isZero(row) {
		return // a value set by the adapter takes precedence
	}
	switch c.stamp {
	case "host":
		*c.TextCell(row) = context.Host
	case "file":
		*c.TextCell(row) = context.File
	case "line":
		*c.OptIntCell(row) = Opt[int64]{context.Line, context.Line != 0}
	case "parser":
		*c.OptIntCell(row) = Some(context.Parser)
	}
}

func (c *Column) getMagnitude(row Row) float64 {
	switch c.Kind {
	case OptFloat:
		return math.Abs(c.OptFloatCell(row).Value)
	case OptInt:
		return math.Abs(float64(c.OptIntCell(row).Value))
	default:
		return math.Abs(float64(*c.IntCell(row)))
	}
}
