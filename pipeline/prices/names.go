package prices

import (
	"regexp"
	"strings"
	"unicode"

	sqlv1 "github.com/tokenlake/tokenlake/sql/v1"
)

var (
	modelNamePattern   = regexp.MustCompile(sqlv1.ModelNamePattern)
	modelSuffixPattern = regexp.MustCompile(sqlv1.ModelSuffixPattern + "$")
	dateSuffixPattern  = regexp.MustCompile(sqlv1.DateSuffixPattern + "$")
)

// Match is the result of resolving a name against a Table.
type Match struct {
	// Model is the model's name in the table. If the table lacks it, Model is the name without
	// its decorations and date, which SQL calls model_key.
	Model string
	// IsFast and IsRegional are true if a decoration was removed that multiplies the rates.
	IsFast, IsRegional bool
	// HasModeSuffix is true if a reasoning setting or -fast was removed.
	HasModeSuffix bool

	prefixProvider string // the provider in a router's prefix
	entry          *model // nil if the table lacks the model
}

// Resolve finds the model that a lowercase name refers to. The complete name takes precedence; then the longest
// name that remains when decorations are removed. The macro resolve_prices does the same for logged names.
func (t *Table) Resolve(name string) Match {
	if known, ok := t.names[name]; ok {
		return Match{Model: known.model.name, entry: known.model}
	}
	groups := modelNamePattern.FindStringSubmatch(name)
	if groups == nil {
		return Match{Model: name}
	}
	route, vendor, bareName := groups[2], groups[3], groups[4]
	if strings.HasPrefix(bareName, "claude-") {
		bareName = strings.ReplaceAll(bareName, ".", "-")
	}
	match := Match{prefixProvider: groups[1], IsRegional: vendor != "" && route != "global"}
	for candidate := bareName; ; {
		if known, ok := t.names[candidate]; ok {
			suffixes := bareName[len(candidate):]
			match.Model, match.entry = known.model.name, known.model
			match.IsFast, match.HasModeSuffix = strings.Contains(suffixes, "-fast"), strings.ContainsFunc(suffixes, unicode.IsLetter)
			return match
		}
		suffix := modelSuffixPattern.FindString(candidate)
		if suffix == "" {
			match.Model = dateSuffixPattern.ReplaceAllString(bareName, "")
			return match
		}
		candidate = strings.TrimSuffix(candidate, suffix)
	}
}

// InferMaker returns the maker of a model in the table. For any other model it returns the maker
// of the built-in models whose names begin with the same word, or "".
func (t *Table) InferMaker(modelName string) string {
	if known, ok := t.names[modelName]; ok && known.model.maker != "" {
		return known.model.maker
	}
	return t.makersByFamily[getFamily(modelName)]
}

// getFamily returns the leading letters of a model's name, such as gpt.
func getFamily(modelName string) string {
	return strings.TrimSuffix(modelName, strings.TrimLeft(modelName, "abcdefghijklmnopqrstuvwxyz"))
}
