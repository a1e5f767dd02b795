package claude

import (
	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/source/jsonl"
	"github.com/tokenlake/tokenlake/schema"
)

// parsePullRequestLine adds the link of a pr-link line. The line has no branch, so that comes from the preceding lines.
func (p *parser) parsePullRequestLine(r *record, line *jsonl.Line, out *source.Sink) error {
	var link struct {
		Number     source.Count `json:"prNumber"`
		Repository string       `json:"prRepository"`
	}
	if err := source.Decode(line.Bytes, &link); err != nil || link.Number.Int() == 0 {
		return err
	}
	attribution := p.newAttribution(r.SessionID, schema.ParseTime(r.Timestamp))
	out.Add(&schema.PullRequest{
		ID:         schema.NewID("claude-pull-request", attribution.SessionID, link.Repository, schema.FormatInt(link.Number.Int())),
		OccurredAt: attribution.OccurredAt, SessionID: attribution.SessionID, GitBranch: attribution.GitBranch,
		Repository: link.Repository, Number: link.Number.Int(),
	})
	return nil
}
