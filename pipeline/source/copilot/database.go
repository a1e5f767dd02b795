package copilot

import (
	"context"
	"database/sql"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/sqlite"
	"github.com/tokenlake/tokenlake/schema"
)

// databaseParser implements sqlite.Parser for the CLI's session database. It reads
// only the usage table, and the directory and branch of each session.
type databaseParser struct {
	// LastRowID and LastRowAt identify the newest row that has been read.
	LastRowID int64
	LastRowAt string
}

const (
	hasUsageTableQuery = `select count(*) > 0 from sqlite_master where name = 'assistant_usage_events'`
	hasRowQuery        = `select count(*) > 0 from assistant_usage_events where id = ? and created_at = ?`
	// A key depends on the earlier calls of its session, so usageQuery returns those too.
	usageQuery = `
		select
			u.id, u.created_at, strftime('%Y-%m-%dT%H:%M:%fZ', u.created_at), u.session_id, u.agent_id, u.initiator, s.cwd, s.branch,
			u.model, u.input_tokens, u.cache_read_tokens, u.cache_write_tokens, u.output_tokens, u.reasoning_tokens,
			cast(u.total_nano_aiu as integer)
		from assistant_usage_events as u
		left join sessions as s on s.id = u.session_id
		where u.session_id in (select session_id from assistant_usage_events where id > ?)
		order by u.session_id, u.id`
)

// The columns of usageQuery.
const (
	idColumn = iota
	rawTimeColumn
	timeColumn
	sessionColumn
	agentColumn
	initiatorColumn
	directoryColumn
	branchColumn
	modelColumn
	inputColumn
	cacheReadColumn
	cacheWriteColumn
	outputColumn
	reasoningColumn
	chargeColumn
)

func (p *databaseParser) Parse(ctx context.Context, tx *sql.Tx, out *source.Sink) error {
	var hasUsageTable, hasLastRow bool
	if err := tx.QueryRowContext(ctx, hasUsageTableQuery).Scan(&hasUsageTable); err != nil || !hasUsageTable {
		return err // version 1.0.50 has no such table
	}
	if err := tx.QueryRowContext(ctx, hasRowQuery, p.LastRowID, p.LastRowAt).Scan(&hasLastRow); err != nil {
		return err
	}
	if !hasLastRow { // the database has been reset or replaced
		*p = databaseParser{}
	}
	previousRowID, sessionID, calls := p.LastRowID, "", callCounter{}
	return sqlite.ForEachRow(ctx, tx, usageQuery, []any{previousRowID}, func(row sqlite.Row) {
		if out.Line = row.Int(idColumn); out.Line > p.LastRowID {
			p.LastRowID, p.LastRowAt = out.Line, row.Text(rawTimeColumn)
		}
		if row.Text(sessionColumn) != sessionID {
			sessionID, calls = row.Text(sessionColumn), callCounter{}
		}
		logged := convertRowUsage(row)
		if key := calls.allocateKey(sessionID, logged); out.Line > previousRowID && !logged.isEmpty() {
			out.Add(&schema.UsageEvent{ID: key, Attribution: convertRowAttribution(row), Counts: logged.toCounts()})
		}
	})
}

func convertRowUsage(row sqlite.Row) *usage {
	getCount := func(column int) source.Count { return source.Count(row.Int(column)) }
	logged := &usage{
		Model: row.Text(modelColumn), InputTokens: getCount(inputColumn), OutputTokens: getCount(outputColumn),
		CacheReadTokens: getCount(cacheReadColumn), CacheWriteTokens: getCount(cacheWriteColumn),
		Charge: charge{float64(row.Int(chargeColumn))},
	}
	if row[reasoningColumn] != nil {
		logged.ReasoningTokens = new(getCount(reasoningColumn))
	}
	return logged
}

func convertRowAttribution(row sqlite.Row) schema.Attribution {
	attribution := schema.Attribution{
		OccurredAt: schema.ParseTime(row.Text(timeColumn)), SessionID: row.Text(sessionColumn), Scope: schema.ScopeMain,
		AgentID: row.Text(agentColumn), Project: row.Text(directoryColumn), GitBranch: row.Text(branchColumn),
	}
	if row.Text(initiatorColumn) == compactionType {
		attribution.Scope, attribution.AgentType = schema.ScopeAuxiliary, compactionType
	} else if attribution.AgentID != "" {
		attribution.Scope = schema.ScopeSubagent
	}
	return attribution
}
