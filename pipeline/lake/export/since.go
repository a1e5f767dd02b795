package export

import (
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/schema"
)

// cutoff selects the rows of an export that has a start time.
//
// A client's running total that began earlier is excluded, whatever its date,
// because reports would count the excluded calls in it as unlogged spend.
type cutoff struct {
	since schema.Time // 0 for none
	// beganEarlier records, for each session whose totals have no start time, whether it began before since.
	beganEarlier       map[string]bool
	excludedTotalCount int
}

func newCutoff(l *lake.Lake, since schema.Time) (*cutoff, error) {
	c := &cutoff{since: since, beganEarlier: map[string]bool{}}
	if since == 0 {
		return c, nil
	}
	// A process that resumes a session logs totals under its own ID, and they include the session's earlier calls.
	err := visitRecords(l, schema.SessionRuns, nil, func(_ string, record schema.Record) {
		if run := record.(*schema.SessionRun); run.SessionStartedAt < since {
			c.beganEarlier[run.LoggedSessionID] = true
		}
	})
	if err != nil {
		return nil, err
	}
	sources := []string{}
	err = visitRecords(l, schema.ClientTotals, nil, func(source string, record schema.Record) {
		if total := record.(*schema.ClientTotal); total.StartedAt == 0 {
			c.beganEarlier[total.SessionID] = c.beganEarlier[total.SessionID] || total.OccurredAt < since
			if !slices.Contains(sources, source) {
				sources = append(sources, source)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return c, visitRecords(l, schema.UsageEvents, sources, func(_ string, record schema.Record) {
		call := record.(*schema.UsageEvent)
		if _, hasTotal := c.beganEarlier[call.SessionID]; hasTotal && call.OccurredAt < since {
			c.beganEarlier[call.SessionID] = true
		}
	})
}

// visitRecords visits the records of the given sources, or of all sources if sources is nil.
func visitRecords(l *lake.Lake, table *schema.Table, sources []string, visit func(source string, record schema.Record)) error {
	files, err := l.ListFiles(table)
	if err != nil {
		return err
	}
	for _, file := range files {
		if sources != nil && !slices.Contains(sources, file.Source) {
			continue
		}
		rows, err := l.ReadRows(file)
		if err != nil {
			return err
		}
		for _, row := range rows {
			visit(file.Source, table.Record(row))
		}
	}
	return nil
}

func (c *cutoff) isExcluded(table *schema.Table, row schema.Row) bool {
	if table.Time(row) < c.since {
		return true
	}
	if table != schema.ClientTotals {
		return false
	}
	total := table.Record(row).(*schema.ClientTotal)
	earlier := total.StartedAt < c.since && (total.StartedAt != 0 || c.beganEarlier[total.SessionID])
	if earlier {
		c.excludedTotalCount++
	}
	return earlier
}
