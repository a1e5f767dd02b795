package opencode

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source/sqlite"
)

var errNoMessageTable = errors.New("the database has neither of the tables message and session_message; its format may be newer than this program")

// knownTables are the tables that are read, and those of prereleases that resemble them but hold no calls.
var knownTables = []string{"session", "message", "part", "session_v2", "session_message", "session_part", "session_entry", "session_pending"}

var (
	sessionTableName   = regexp.MustCompile(`^(session|message|part)s?(_|$)`)
	versionedTableName = regexp.MustCompile(`_v\d+$`)
	payloadColumnName  = regexp.MustCompile(`^data$|^(tokens|usage)(_|$)|_tokens$`)
)

// mayHoldCalls reports whether an unknown table is a later version of a known one, or holds records or
// token counts of sessions. No table of credentials meets these conditions, so none is ever queried.
func mayHoldCalls(table string, columns []string) bool {
	isNamedAfterSession := sessionTableName.MatchString(table)
	return isNamedAfterSession && versionedTableName.MatchString(table) ||
		(isNamedAfterSession || slices.Contains(columns, "session_id")) && slices.ContainsFunc(columns, payloadColumnName.MatchString)
}

// listTables fills db.tableColumns.
func (db *database) listTables(ctx context.Context) error {
	return sqlite.ForEachRow(ctx, db.tx, `
		select name, (select group_concat(c.name) from pragma_table_info(t.name) c) from sqlite_master t
		where type = 'table' and rootpage > 0`, nil, func(row sqlite.Row) {
		db.tableColumns[row.Text(0)] = strings.Split(row.Text(1), ",")
	})
}

func (db *database) hasTable(table string) bool { return db.tableColumns[table] != nil }

// checkFormat returns an error if the database may hold calls in tables that are not read.
// An upgrade leaves the old tables in place, so their presence does not rule that out.
func (db *database) checkFormat(ctx context.Context) error {
	if len(db.tableColumns) > 0 && !db.hasTable("message") && !db.hasTable("session_message") {
		return errNoMessageTable
	}
	for _, table := range slices.Sorted(maps.Keys(db.tableColumns)) {
		if slices.Contains(knownTables, table) || !mayHoldCalls(table, db.tableColumns[table]) {
			continue
		}
		var hasRows bool
		query := `select exists (select 1 from "` + strings.ReplaceAll(table, `"`, `""`) + `")`
		if err := db.tx.QueryRowContext(ctx, query).Scan(&hasRows); err != nil {
			return err
		}
		if hasRows {
			return fmt.Errorf("the unknown table %q may hold calls, and only the known tables were read; the format may be newer than this program", table)
		}
	}
	return nil
}
