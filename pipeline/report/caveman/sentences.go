package caveman

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/render"
)

// The describe methods return plain sentences, or "" if they do not apply.
// The page, the share line and the periodic reports all use them, and therefore agree.

func joinSentences(sentences ...string) string {
	return strings.Join(slices.DeleteFunc(sentences, func(sentence string) bool { return sentence == "" }), " ")
}

func (r *Report) describeVerdict() (verdict, explanation string) {
	switch t := r.Total; {
	case t.Verdict == verdictUnused:
		return "No response is known to have had caveman on.", ""
	case t.Verdict == verdictTurnOff:
		return "Turn it off.", "It is an estimated loss of " + render.FormatUSD(-*t.NetUSD) + ", including the cost of its rules."
	case t.NetUSD != nil:
		return "It pays.", "It saves an estimated " + render.FormatUSD(*t.NetUSD) + " after the cost of its rules."
	case t.Verdict == verdictPays:
		return "It pays.", "These responses have no price, but it saves an estimated " + render.FormatCount(*t.NetTokens) + " tokens after its rules."
	case t.SavedTokens != nil:
		return "There is no verdict.", "These responses have no price, and tokens alone do not decide, because the rules are mostly cached input."
	case t.ProsePct == nil:
		return "There is no estimate.", "The lake does not record how much of this output was prose."
	default:
		return "There is no estimate.", "Only the modes full and caveman have an assumed ratio, and no reduction was observed."
	}
}

// describeEvidence states where the ratio behind the saving comes from. sample names the sessions of the observed effect.
func (r *Report) describeEvidence(sample string) string {
	t := r.Total
	switch {
	case t.SavedTokens == nil:
		return ""
	case t.ObservedResponses == 0:
		return "The saving assumes a " + r.formatAssumedRatio() + " reduction in prose, which " + sample + " cannot yet confirm."
	}
	effect := r.Observed[0]
	text := fmt.Sprintf("The saving follows %s with caveman on and off: on %s, the observed reduction in %s is %s.",
		sample, effect.Model, effect.formatMeasure(), effect.formatReduction())
	if effect.Finding == "inconclusive" {
		text += " That interval includes the break-even point, so the verdict may change."
	}
	if t.ObservedResponses < *t.EstimatedResponses {
		text += " Models with too few sessions are assumed to reach " + r.formatAssumedRatio() + "."
	}
	return text
}

func (t *GrandTotal) describeBreakEven() string {
	switch {
	case t.BreakEvenRatio == nil || t.ProsePct == nil:
		return ""
	case *t.ProsePct == 0:
		return "The output had no prose to shorten."
	}
	return fmt.Sprintf("Prose was %s of the output, and the rules pay for themselves at a reduction of %s.",
		render.FormatPercent(*t.ProsePct), formatRatio(*t.BreakEvenRatio))
}

func (t *GrandTotal) describeUnestimated() string {
	if t.NetTokens == nil || t.UnestimatedResponses == nil {
		return ""
	}
	text := "The net excludes " + render.FormatPlural(*t.UnestimatedResponses, "response") + " without an estimate"
	if t.UnestimatedOverheadUSD != nil {
		text += ", whose rules cost " + render.FormatUSD(*t.UnestimatedOverheadUSD)
	}
	return text + "."
}

func (t *GrandTotal) describeUnpriced() string {
	if t.UnpricedResponses == 0 || t.OverheadUSD == nil {
		return ""
	}
	return "The dollars exclude " + render.FormatPlural(t.UnpricedResponses, "response") + " without a price."
}

func (r *Report) describeRuleSize() string {
	assumedSize := render.FormatCount(r.Assumptions.OverheadTokens) + " tokens"
	switch t := r.Total; {
	case t.LoggedRuleResponses == 0:
		return "The transcripts do not log the rules, so they are assumed to add " + assumedSize + " to each response."
	case t.ActiveResponses != nil && t.LoggedRuleResponses < *t.ActiveResponses:
		return "The rules were measured for " + render.FormatPlural(t.LoggedRuleResponses, "response") + ", and are assumed to add " + assumedSize + " to each other one."
	default:
		return "The size of the rules was measured from the transcripts."
	}
}

func (r *Report) formatShareLine() string {
	verdict, explanation := r.describeVerdict()
	if r.Total.Verdict == verdictUnused {
		return verdict
	}
	return joinSentences("caveman, over "+render.FormatPlural(r.Total.ActiveSessions, "session")+":", verdict, explanation,
		r.describeEvidence("my sessions"), r.Total.describeUnestimated())
}

func (r *Report) formatAssumedRatio() string { return fmt.Sprintf("%.4g%%", 100*r.Assumptions.Ratio) }

func formatRatio(ratio float64) string { return render.FormatPercent(100 * ratio) }

func (e ObservedEffect) formatMeasure() string { return strings.ReplaceAll(e.Measure, "_", " ") }

func (e ObservedEffect) formatReduction() string {
	if e.Reduction == nil || e.ReductionLow == nil {
		return render.Unknown
	}
	roundPercent := func(ratio *float64) int64 { return int64(math.Round(100 * *ratio)) }
	return fmt.Sprintf("%d%% (%d%% to %d%%)", roundPercent(e.Reduction), roundPercent(e.ReductionLow), roundPercent(e.ReductionHigh))
}
