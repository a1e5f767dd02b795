package audit

import (
	"cmp"
	"context"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
	"github.com/tokenlake/tokenlake/schema"
)

const installRTK = "install-rtk"

// Action is a row of the query audit/advice. Its tool, session and location are those of the most expensive case.
type Action struct {
	Name        string `json:"action"`
	Source      string `json:"source"`
	Setting     string `json:"setting"`
	SettingFile string `json:"setting_file,omitempty"` // empty for a command or an instruction to the agent
	WasteCause
}

// Advice is the actions that a periodic report recommends.
type Advice []Action

// LoadAdvice returns the advice for the session's period. rollup is the model int_period_rollup, whose current period is that one.
func LoadAdvice(ctx context.Context, session *warehouse.Session, rollup warehouse.Ref) (Advice, error) {
	return warehouse.QueryRows[Action](ctx, session, "audit/advice", struct {
		Rollup     warehouse.Ref
		HasRTKRuns bool
	}{rollup, session.HasRows(schema.RTKRuns)})
}

// WriteSection adds the advice, if there is any, to a periodic report.
func (a Advice) WriteSection(d *render.Document) {
	if len(a) == 0 {
		return
	}
	d.Section("What to change")
	d.Bullets(report.MapRows(a, func(action Action) render.Markdown {
		title, evidence := action.describe()
		return render.Textf("**%s (%s).** %s %s See session %s.",
			title, render.FormatOptional(action.CostUSD, render.FormatUSD), action.describeSetting(), evidence, action.SessionID)
	})...)
	d.Paragraph("Each amount estimates the most that the change would have saved on the same work, and no dollar is in two of them.",
		"`report audit SESSION` shows the evidence, and `report whatif` compares other models and settings.")
}

func (a Action) describe() (title string, evidence render.Markdown) {
	count := func(noun string) string { return render.FormatPlural(a.OccurrenceCount, noun) }
	largeResults := render.Textf("Later calls kept paying for %s. The most expensive came from %s.", count("large result"), cmp.Or(a.Command, a.ToolName))
	switch a.Name {
	case "compact-earlier":
		return "Compact long contexts earlier", render.Textf("The saving is net of the cost of %s.", count("added compaction"))
	case "main-cache-1h", "subagent-cache-1h":
		return "Use the one-hour cache", "Its writes cost more, but it would have survived pauses in which the cache expired."
	case "main-cache-5m", "subagent-cache-5m":
		return "Use the five-minute cache", "Too few pauses were long enough to repay the higher price of one-hour writes."
	case "unused-server":
		return "Disable unused MCP servers", "Every call paid for their tools, and none called them."
	case installRTK:
		return "Install rtk", render.Textf("By its own percentages, it would have shortened the output of %s.", count("shell call"))
	case idleGap:
		return "Compact a long session before you leave it", render.Textf("The cache expired in %s, and the context was written again.", count("pause"))
	case repeatedRead:
		return "Avoid reading unchanged files again", render.Textf("%s returned what was still in the context.", count("read"))
	case "large-shell-result":
		return "Limit the output of shell commands", largeResults
	case "large-read":
		return "Read parts of files", largeResults
	default:
		return "Request smaller tool results", largeResults
	}
}

func (a Action) describeSetting() render.Markdown {
	setting := formatCode(a.Setting)
	switch {
	case a.Name == installRTK:
		return render.Textf("Then run %s.", setting)
	case a.SettingFile != "":
		return render.Textf("Set %s in %s.", setting, formatCode(a.SettingFile))
	case strings.HasPrefix(a.Setting, "/"):
		return render.Textf("Run %s in %s.", setting, a.Source)
	default:
		return render.Textf("Add %s to the instruction file of %s, such as CLAUDE.md or AGENTS.md.", setting, a.Source)
	}
}

// formatCode returns text as a code span. A server's name comes from a log, so it must not be able to end the span.
func formatCode(text string) render.Markdown {
	return render.Markdown("`" + strings.ReplaceAll(render.Printable(text), "`", "'") + "`")
}
