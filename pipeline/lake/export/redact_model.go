package export

import (
	"regexp"
	"strings"

	sqlv1 "github.com/tokenlake/tokenlake/sql/v1"
)

var (
	modelNamePattern   = regexp.MustCompile(sqlv1.ModelNamePattern)
	modelDatePattern   = regexp.MustCompile(sqlv1.DateSuffixPattern + "$")
	modelNumberPattern = regexp.MustCompile(`^(?:\d{1,4}|20\d{6})$`)
	// modelSuffixPattern matches a Bedrock or Vertex version and a context size.
	modelSuffixPattern = regexp.MustCompile(`^(?:-v\d{1,2}(?::\d{1,2})?|@(?:20\d{6}|latest|default))?(?:\[1m\])?$`)
	filePathPattern    = regexp.MustCompile(`^(?:[/~.]|[A-Za-z]:/)|\\`)
)

func isFilePath(name string) bool { return filePathPattern.MatchString(name) }

func (r textRedactor) isKnownModelName(name string) bool {
	return r.pricedNames[strings.ToLower(name)] || !isFilePath(name) && r.modelWords.coversText(name, modelNumberPattern)
}

// redactModelPart redacts a provider, or one part of a model name. Like pricing, it ignores case.
func (r textRedactor) redactModelPart(part string) string {
	if part == "" || r.isKnownModelName(part) {
		return part
	}
	return r.pseudonymizeName(strings.ToLower(part))
}

// redactModel redacts the groups of sqlv1.ModelNamePattern separately, and keeps the syntax around
// them. The result has the same price as name, and aliases of an unknown model keep a common model_key.
func (r textRedactor) redactModel(name string) string {
	if r.isKnownModelName(name) {
		return name
	}
	name = strings.ToLower(name)
	groups := modelNamePattern.FindStringSubmatch(name)
	if groups == nil {
		return r.pseudonymizeName(name)
	}
	provider, route, vendor, bareName := groups[1], groups[2], groups[3], groups[4]
	indexes := modelNamePattern.FindStringSubmatchIndex(name)
	prefix, suffix := name[:strings.LastIndex(name, "/")+1], name[indexes[len(indexes)-1]:]

	var redacted string
	if provider != "" {
		redacted, prefix = r.redactModelPart(provider)+"/", prefix[len(provider)+1:]
	} else if prefix != "" {
		redacted = "/" // prevents the pseudonym of a directory from being parsed as a provider
	}
	if prefix != "" {
		redacted += r.redactModelPart(prefix[:len(prefix)-1]) + "/"
	}
	if route != "" {
		redacted += strings.Map(replaceDigitWithLetter, r.redactModelPart(route)) + "."
	}
	if vendor != "" {
		redacted += vendor + "."
	}
	date := modelDatePattern.FindString(bareName)
	redacted += r.redactModelPart(strings.TrimSuffix(bareName, date)) + date
	if !modelSuffixPattern.MatchString(suffix) {
		suffix = "@" + r.pseudonymizeName(suffix)
	}
	return redacted + suffix
}

// replaceDigitWithLetter makes a pseudonym valid as a Bedrock route, which has no digits.
func replaceDigitWithLetter(r rune) rune {
	if '0' <= r && r <= '9' {
		return r - '0' + 'g' // the letters up to f are hexadecimal digits
	}
	return r
}
