package catalog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/prices"
)

// plainNamePattern excludes resellers' names, which contain slashes or colons.
var plainNamePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]*$`)

// selectMakerEntries returns the maker's entry for each model, keyed by the name under which calls
// look for its price. Catalogues list a model under many providers, at different prices.
func (c *Catalog) selectMakerEntries(table *prices.Table) map[string]Entry {
	entriesByModel := map[string][]Entry{}
	for _, e := range c.Entries {
		// A name such as gemini-flash-latest refers to different models over time.
		if !plainNamePattern.MatchString(e.Name) || !plainNamePattern.MatchString(e.Provider) || strings.HasSuffix(e.Name, "-latest") {
			continue
		}
		match := table.Resolve(e.Name)
		if match.HasModeSuffix { // a maker that lists such a name prices it separately
			match.Model = e.Name
		}
		if !match.IsRegional {
			entriesByModel[match.Model] = append(entriesByModel[match.Model], e)
		}
	}
	selected := map[string]Entry{}
	for model, entries := range entriesByModel {
		maker := cmp.Or(table.InferMaker(model), inferMakerFromEntries(model, entries))
		if entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.Provider != maker }); len(entries) == 0 {
			continue
		}
		// Prefer the entry with the model's own name, then the newest snapshot.
		if i := slices.IndexFunc(entries, func(e Entry) bool { return e.Name == model }); i >= 0 {
			selected[model] = entries[i]
		} else {
			selected[model] = slices.MaxFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Name, b.Name) })
		}
	}
	return selected
}

// inferMakerFromEntries returns "" if the maker cannot be distinguished from its resellers.
func inferMakerFromEntries(model string, entries []Entry) string {
	for _, e := range entries {
		if strings.HasPrefix(model, e.Provider) { // as in mistral-large
			return e.Provider
		}
	}
	if slices.ContainsFunc(entries, func(e Entry) bool { return e.Provider != entries[0].Provider }) {
		return ""
	}
	return entries[0].Provider
}
