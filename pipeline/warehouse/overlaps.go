package warehouse

import (
	"context"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/schema"
)

// Overlap counts the rows that several exports of a team's directory all contain.
type Overlap struct {
	Exports []*lake.Export // sorted by user name
	Rows    int64
	Calls   int64
}

// findOverlaps sets db.Overlaps and db.hasOverlaps.
func (db *DB) findOverlaps(ctx context.Context) error {
	if db.Lake.Team == nil || len(db.Lake.Team.Exports) < 2 {
		return nil
	}
	db.hasOverlaps = map[*schema.Table]bool{}
	session := db.NewSession(Filter{})
	for _, table := range schema.Tables {
		if !db.HasRows(table) {
			continue
		}
		groups, err := QueryRows[struct {
			Owners   StringList `db:"owners"`
			KeyCount int64      `db:"key_count"`
		}](ctx, session, "system/export_overlaps", session.newLakeTable(table))
		if err != nil {
			return err
		}
		for _, group := range groups {
			db.hasOverlaps[table] = true
			overlap := db.findOrAddOverlap(group.Owners)
			if overlap.Rows += group.KeyCount; table == schema.UsageEvents {
				overlap.Calls += group.KeyCount
			}
		}
	}
	return nil
}

func (db *DB) findOrAddOverlap(owners []string) *Overlap {
	exports := slices.DeleteFunc(slices.Clone(db.Lake.Team.Exports), func(e *lake.Export) bool { return !slices.Contains(owners, e.Owner) })
	for _, overlap := range db.Overlaps {
		if slices.Equal(overlap.Exports, exports) {
			return overlap
		}
	}
	db.Overlaps = append(db.Overlaps, &Overlap{Exports: exports})
	return db.Overlaps[len(db.Overlaps)-1]
}

// MergeGroup is a set of columns that one copy of a row wins together, and the order that puts the winner first.
type MergeGroup struct {
	Columns []*schema.Column
	Order   []SortTerm
}

// SortTerm is one term of an order by clause. Nulls sort last.
type SortTerm struct {
	Column       string
	IsDescending bool
}

// MergeGroups orders the copies of a row as an import would. If the ranks are equal, the first user wins,
// so that a session is not split between users.
func (t LakeTable) MergeGroups() []MergeGroup {
	var groups []MergeGroup
	for index, columns := range t.Parts() {
		group := MergeGroup{Columns: columns}
		for _, column := range columns {
			// The first group contains the pseudonyms, which must not decide.
			if column.Rank() != 0 || index > 0 {
				group.Order = append(group.Order, SortTerm{column.Name, column.Rank() < 0})
			}
		}
		group.Order = append(group.Order, SortTerm{Column: "user"}, SortTerm{Column: "host"}, SortTerm{Column: "file"})
		groups = append(groups, group)
	}
	return groups
}
