package ingest

import (
	"github.com/tokenlake/tokenlake/pipeline/project"
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/schema"
)

// repositoryObserver adds to the lake the Git metadata of the directories that rows name,
// so that it is still known after a worktree has been deleted.
type repositoryObserver struct {
	repositories map[string]*project.Repository // by directory; nil if it is in none

	sourceName    string
	firstRowAt    map[string]schema.Time // by directory, within the current input
	loggedRemotes map[string]string      // likewise
}

func (o *repositoryObserver) startInput(sourceName string) {
	o.sourceName, o.firstRowAt, o.loggedRemotes = sourceName, map[string]schema.Time{}, map[string]string{}
}

func (o *repositoryObserver) observeRow(table *schema.Table, row schema.Row, out *source.Sink) {
	if table == schema.Directories {
		if observation := table.Record(row).(*schema.Directory); observation.Root == "" {
			o.loggedRemotes[observation.Path] = observation.Remote
		}
	}
	if table.ProjectColumn == nil {
		return
	}
	directory := *table.ProjectColumn.TextCell(row)
	repository, isCached := o.repositories[directory]
	if !isCached {
		repository = project.ReadRepository(directory)
		o.repositories[directory] = repository
	}
	if repository == nil {
		return
	}
	at := table.Time(row)
	if firstAt, isSeen := o.firstRowAt[directory]; isSeen && (at == 0 || firstAt != 0 && firstAt <= at) {
		return
	}
	o.firstRowAt[directory] = at
	// If the log names another remote, the path was that of another machine, or has been reused.
	if logged := o.loggedRemotes[directory]; logged != "" && logged != repository.Remote {
		return
	}
	for _, tree := range repository.WorkingTrees {
		out.Add(schema.NewDirectory(o.sourceName, tree, repository.Root, repository.Remote, at))
	}
}
