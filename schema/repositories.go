package schema

import (
	"regexp"
	"strings"
)

// Directories is the table of the evidence from which reports derive projects.
var Directories = declareTable[Directory]("directories", "observation of the repository that a directory belongs to")

// Directory is stored apart from the calls, so that it also applies to calls whose logs are gone.
type Directory struct {
	ID         ID     `col:"observation_id" share:"secret" doc:"The key, derived from the source, directory, root and remote."`
	OccurredAt Time   `col:"occurred_at" rank:"1" doc:"The time of the first record that led to the observation; null in an export."`
	Path       string `col:"directory" share:"path" doc:"A directory within a repository."`
	Root       string `col:"root" share:"path" doc:"The repository's main working tree; null if a log named only the remote. In an export, the directory's project."`
	Remote     string `col:"remote" share:"project" doc:"The host and path of the repository's remote, without credentials; null if unknown."`
	IngestMetadata
}

// Table implements Record.
func (*Directory) Table() *Table { return Directories }

// NewDirectory returns an observation that was made while reading source. remote must come from NormalizeRemote.
func NewDirectory(source, path, root, remote string, at Time) *Directory {
	return &Directory{ID: NewID("directory", source, path, root, remote), OccurredAt: at, Path: path, Root: root, Remote: remote}
}

// Both patterns discard everything up to the last @, because a password can contain an unescaped / or @.
var (
	urlRemotePattern = regexp.MustCompile(`^[a-z+]+://(?:.*@)?([\w.-]+)(?::\d+)?/+([\pL\w.~%+/-]+)(?:[?#;][^@]*)?$`)
	scpRemotePattern = regexp.MustCompile(`^(?:.*@)?([\w.-]{2,}):/?([\pL\w.~%+-][\pL\w.~%+/-]*)$`)
)

// NormalizeRemote returns a Git remote's URL as HOST/PATH in lower case, without the
// credentials, port, query and .git suffix. It returns "" for a local path or an unknown form.
func NormalizeRemote(url string) string {
	pattern := scpRemotePattern
	if strings.Contains(url, "://") {
		pattern = urlRemotePattern
	}
	match := pattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(url)))
	if match == nil {
		return ""
	}
	return match[1] + "/" + strings.TrimSuffix(strings.TrimRight(match[2], "/"), ".git")
}

// PullRequests is the table of the links between sessions and pull requests.
var PullRequests = declareTable[PullRequest]("pull_requests", "pull request that a session created or was linked to")

// PullRequest is stored apart from the calls, because it is logged after most of them.
type PullRequest struct {
	ID         ID     `col:"link_id" share:"secret" doc:"The key, derived from the session, repository and number."`
	OccurredAt Time   `col:"occurred_at" rank:"1" doc:"When the link was first logged."`
	SessionID  string `col:"session_id" share:"id" doc:"The session."`
	Repository string `col:"repository" share:"project" doc:"The pull request's repository, as OWNER/NAME."`
	Number     int64  `col:"number" max:"1e9" doc:"The pull request's number."`
	GitBranch  string `col:"git_branch" share:"branch" doc:"The Git branch that was checked out."`
	IngestMetadata
}

// Table implements Record.
func (*PullRequest) Table() *Table { return PullRequests }
