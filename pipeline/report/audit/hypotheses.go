package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tokenlake/tokenlake/pipeline/render"
	"github.com/tokenlake/tokenlake/pipeline/report"
	"github.com/tokenlake/tokenlake/pipeline/warehouse"
)

// Hypotheses holds the results of the experimental rules, which are Swob's apart from loops.
type Hypotheses struct {
	Experimental bool         `json:"experimental"`
	RuleVersion  string       `json:"rule_version"`
	Verdict      *Verdict     `json:"verdict"` // nil if the logs have no prompts or tool calls
	Items        []Hypothesis `json:"items"`
	Signals      []Signal     `json:"signals"`
}

// Verdict is a row of the view audit_verdicts.
type Verdict struct {
	ReadToolCallCount  int64                `json:"read_tool_calls"`
	SessionType        string               `json:"session_type"`
	ReadEditBand       *string              `json:"read_edit_band"`
	FrustrationSignals int64                `json:"frustration_signals"`
	AntiPatterns       *int64               `json:"anti_patterns"`
	BaseScore          int64                `json:"base_score"`
	FrustrationImpact  int64                `json:"frustration_impact"`
	AntiPatternImpact  int64                `json:"anti_pattern_impact"`
	RedactionImpact    int64                `json:"redaction_impact"`
	HealthScore        int64                `json:"health_score"`
	HealthLabel        string               `json:"health_label"`
	Findings           warehouse.StringList `json:"findings"`
}

// Signal is a row of the view audit_signals.
type Signal struct {
	Signal          string `json:"signal"`
	Family          string `json:"family"`
	OccurrenceCount int64  `json:"times"`
	Detail          string `json:"detail,omitempty"`
	Severity        string `json:"severity,omitempty"`
	RecordID        string `json:"record_id"`
	report.LogLocation
}

// Hypothesis describes a verdict or a kind of signal.
type Hypothesis struct {
	Name        string `json:"name"`
	Claim       string `json:"claim"`
	Evidence    string `json:"evidence"`
	DisprovedBy string `json:"disproved_by"`
	IsFinding   bool   `json:"is_finding"`
	report.LogLocation
}

func (h *Hypotheses) load(ctx context.Context, group *errgroup.Group, session *warehouse.Session) {
	h.Experimental, h.Items = true, []Hypothesis{}
	group.Go(func() error {
		rules, err := warehouse.QueryRow[Hypotheses](ctx, session, "audit/rule_version", nil)
		if err == nil {
			h.RuleVersion = rules.RuleVersion
		}
		return err
	})
	warehouse.LoadRows(ctx, group, session, &h.Signals, "audit/signals", nil)
	warehouse.LoadRow(ctx, group, session, &h.Verdict, "audit/verdict", nil)
}

func (h *Hypotheses) describe(facts *Facts) {
	v := h.Verdict
	formatFact := func(fact string) string { return formatOrUnavailable(facts.findFact(fact).Value, formatNumber) }
	hasFinding := func(finding string) bool { return slices.Contains(v.Findings, finding) }
	addIf := func(applies bool, item Hypothesis) {
		if applies {
			h.Items = append(h.Items, item)
		}
	}
	addIf(true, Hypothesis{
		Name: "health-score", Claim: fmt.Sprintf("Health: %d, %s", v.HealthScore, v.HealthLabel), Evidence: v.describeFactors(),
		DisprovedBy: "loops, or how the work turned out, which the score does not count",
	})
	addIf(true, Hypothesis{
		Name: "session-type", Claim: "Session type: " + v.SessionType, LogLocation: facts.findFact("tool_calls").LogLocation,
		Evidence: fmt.Sprintf("of the tool calls (%s), %s read, %s edited, %s searched and %s ran a command (%s failed)",
			formatFact("tool_calls"), render.FormatCount(v.ReadToolCallCount), formatFact("edits"), formatFact("searches"), formatFact("shell_calls"), formatFact("shell_errors")),
		DisprovedBy: "prompts that ask for another kind of work",
	})
	addIf(hasFinding("low-read-edit-ratio"), Hypothesis{
		Name: "low-read-edit-ratio", Claim: "Little reading for its edits", IsFinding: true, LogLocation: facts.findFact("read_edit_ratio").LogLocation,
		Evidence:    fmt.Sprintf("reads to edits are %s to %s, which is %s", render.FormatCount(v.ReadToolCallCount), formatFact("edits"), formatOrUnavailable(v.ReadEditBand, strings.Clone)),
		DisprovedBy: "new files, or reading done through the shell or subagents",
	})
	addIf(h.describeSignals("repeated-read", "Files read repeatedly", "a file that changed, or different parts of it", true))
	addIf(h.describeSignals("repeated-edit", "The same file edited in succession", "edits to different parts of it, which is normal work", true))
	addIf(h.describeSignals("stuck-loop", "Stuck in a loop", "a command that was repeated on purpose", false))
	addIf(h.describeSignals("frustration", "Signs of frustration", "prompts that add to the task rather than correct it", hasFinding("frustration")))
	addIf(hasFinding("redacted-thinking"), Hypothesis{
		Name: "redacted-thinking", Claim: "Reasoning cannot be reviewed", IsFinding: true, LogLocation: facts.findFact("redacted_thinking_blocks").LogLocation,
		Evidence:    fmt.Sprintf("redacted thinking blocks are %s of %s", formatFact("redacted_thinking_blocks"), formatFact("thinking_blocks")),
		DisprovedBy: "a client or provider that always redacts, which says nothing of this session",
	})
	p95 := facts.findFact("latency_p95_ms")
	addIf(hasFinding("slow-responses"), Hypothesis{
		Name: "slow-responses", Claim: "Slow responses", IsFinding: true, LogLocation: p95.LogLocation,
		Evidence: "P95 is " + formatOrUnavailable(p95.Value, formatLatency), DisprovedBy: "long answers, or a machine that slept",
	})
}

// describeSignals describes the signals with this name or family, and reports whether there are any.
func (h *Hypotheses) describeSignals(name, claim, disprovedBy string, isFinding bool) (bool, Hypothesis) {
	signals := slices.DeleteFunc(slices.Clone(h.Signals), func(s Signal) bool { return s.Signal != name && s.Family != name })
	if len(signals) == 0 {
		return false, Hypothesis{}
	}
	longest := slices.MaxFunc(signals, func(a, b Signal) int { return int(a.OccurrenceCount - b.OccurrenceCount) })
	var evidence string
	switch name {
	case "repeated-read":
		evidence = fmt.Sprintf("%s, read up to %d times", render.FormatPlural(len(signals), "file"), longest.OccurrenceCount)
	case "repeated-edit":
		evidence = render.FormatPlural(len(signals), "edit") + " of the file edited just before"
	case "stuck-loop":
		evidence = fmt.Sprintf("%s of identical or failing calls, up to %d calls of %s (severity %s)",
			render.FormatPlural(len(signals), "run"), longest.OccurrenceCount, longest.Detail, longest.Severity)
	default:
		evidence = formatSignalCounts(signals)
	}
	return true, Hypothesis{name, claim, evidence, disprovedBy, isFinding, longest.LogLocation}
}

func formatSignalCounts(signals []Signal) string {
	var names, parts []string
	counts := map[string]int{}
	for _, s := range signals {
		if counts[s.Signal]++; counts[s.Signal] == 1 {
			names = append(names, s.Signal)
		}
	}
	for _, name := range names {
		parts = append(parts, render.FormatPlural(counts[name], strings.ReplaceAll(name, "-", " ")))
	}
	return strings.Join(parts, ", ")
}

func (v *Verdict) describeFactors() string {
	text := fmt.Sprintf("a base of %d", v.BaseScore)
	if v.FrustrationImpact != 0 {
		text += fmt.Sprintf(", %d for %s", v.FrustrationImpact, render.FormatPlural(v.FrustrationSignals, "frustration signal"))
	}
	if v.AntiPatternImpact != 0 {
		text += fmt.Sprintf(", %d for %s", v.AntiPatternImpact, render.FormatPlural(*v.AntiPatterns, "repeat")+" of a read or edit")
	}
	if v.RedactionImpact != 0 {
		text += fmt.Sprintf(", %d for mostly redacted thinking", v.RedactionImpact)
	}
	if v.HealthScore == v.BaseScore {
		text += ", and no deduction"
	}
	if v.AntiPatterns == nil {
		text += "; repeated reads and edits are " + unavailable
	}
	return text
}

func (h *Hypotheses) write(d *render.Document, formatLocation func(report.LogLocation) string) {
	d.Section("Swob's score and findings")
	if h.Verdict == nil {
		d.Paragraph("These are unavailable: the logs show no prompts or tool calls of this session's main thread.")
		return
	}
	d.Textf("These are guesses by unvalidated rules (%s), not facts.", h.RuleVersion)
	var items []render.Markdown
	for _, item := range h.Items {
		claim, evidence := item.Claim, item.Evidence
		if item.IsFinding {
			claim += " (finding)"
		}
		if location := formatLocation(item.LogLocation); location != "" {
			evidence += "; see " + location
		}
		items = append(items, render.Textf("**%s.** Evidence: %s. Disproved by %s.", claim, evidence, item.DisprovedBy))
	}
	d.Bullets(items...)
}

// writeWarnings lists the loops, which are the only signals that the logs establish.
func (h *Hypotheses) writeWarnings(d *render.Document, formatLocation func(report.LogLocation) string) {
	loops := slices.DeleteFunc(slices.Clone(h.Signals), func(s Signal) bool { return s.Family != "loop" })
	if len(loops) == 0 {
		return
	}
	d.Section("Warnings")
	d.Bullets(report.MapRows(report.LimitRows(loops, maxTableRows), func(s Signal) render.Markdown {
		return render.Textf("**Possibly stuck in a loop.** %s of %s in a row had identical input or failed, from %s.",
			render.FormatPlural(s.OccurrenceCount, "call"), s.Detail, formatLocation(s.LogLocation))
	})...)
	writeOmittedCount(d, len(loops))
}
