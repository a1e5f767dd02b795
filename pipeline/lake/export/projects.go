package export

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tokenlake/tokenlake/pipeline/config"
	"github.com/tokenlake/tokenlake/pipeline/lake"
	"github.com/tokenlake/tokenlake/pipeline/project"
	"github.com/tokenlake/tokenlake/schema"
)

// projectCollector derives an export's table directories. A reader cannot recognize a worktree
// or apply the exporter's rules in a pseudonymized path, so the export states each directory's project.
type projectCollector struct {
	rules             []config.ProjectRule
	observations      map[project.Observation]bool
	firstCalls        map[string]project.Observation // by session
	sourceByDirectory map[string]string              // only the directories of exported rows
}

func newProjectCollector(rules []config.ProjectRule) *projectCollector {
	return &projectCollector{rules, map[project.Observation]bool{}, map[string]project.Observation{}, map[string]string{}}
}

// addEvidence receives all rows of a file, including those that are not exported.
func (c *projectCollector) addEvidence(table *schema.Table, rows []schema.Row) {
	for _, row := range rows {
		if table.ProjectColumn != nil && !table.ProjectColumn.IsNull(row) {
			c.observations[project.Observation{Directory: *table.ProjectColumn.TextCell(row)}] = true
		}
		switch record := table.Record(row).(type) {
		case *schema.Directory:
			c.observations[project.Observation{Directory: record.Path, Root: record.Root, Remote: record.Remote, UnixMicro: int64(record.OccurredAt)}] = true
		case *schema.UsageEvent:
			at := int64(record.OccurredAt)
			if first, isSeen := c.firstCalls[record.SessionID]; record.Project != "" && at != 0 && (!isSeen || at < first.UnixMicro) {
				hasBranch := record.GitBranch != "" && record.GitBranch != "HEAD"
				c.firstCalls[record.SessionID] = project.Observation{Directory: record.Project, HasBranch: hasBranch, UnixMicro: at}
			}
		}
	}
}

// addExportedRows must receive rows before they are redacted.
func (c *projectCollector) addExportedRows(file lake.File, rows []schema.Row) {
	for _, row := range rows {
		if column := file.Table.ProjectColumn; column != nil && !column.IsNull(row) {
			directory := *column.TextCell(row)
			c.sourceByDirectory[directory] = cmp.Or(c.sourceByDirectory[directory], file.Source)
		}
	}
}

// listRowsBySource returns one row per exported directory. owner makes the keys differ between exports.
func (c *projectCollector) listRowsBySource(owner string) map[string][]schema.Row {
	projects := project.NewMap(slices.AppendSeq(slices.Collect(maps.Keys(c.observations)), maps.Values(c.firstCalls)), c.rules)
	rowsBySource := map[string][]schema.Row{}
	for _, directory := range slices.Sorted(maps.Keys(c.sourceByDirectory)) {
		p, source := projects.Resolve("", directory), c.sourceByDirectory[directory]
		rowsBySource[source] = append(rowsBySource[source], schema.NewRow(schema.NewDirectory(owner, directory, p.Label, p.Remote, 0)))
	}
	return rowsBySource
}

func (e *exporter) exportDirectories() error {
	shown := e.redactor.shownPolicies
	revealsOnlyNames := slices.Contains(shown, schema.ExportProject) && !slices.Contains(shown, schema.ExportPath)
	for source, rows := range e.projects.listRowsBySource(e.metadata.Owner) {
		file := lake.File{Table: schema.Directories, Source: source, Month: "none", Name: schema.Directories.Name}
		var names []string
		for _, row := range rows {
			names = append(names, project.GetName(schema.Directories.Record(row).(*schema.Directory).Root))
		}
		e.redactor.redactRows(file, rows)
		if revealsOnlyNames {
			for i, row := range rows {
				schema.Directories.Record(row).(*schema.Directory).Root = names[i]
			}
		}
		if err := e.writeRows(file, rows); err != nil {
			return err
		}
	}
	return nil
}
