package export

import (
	"bytes"
	"embed"
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/shell"
	"github.com/tokenlake/tokenlake/schema"
	sqlv1 "github.com/tokenlake/tokenlake/sql/v1"
)

// vocabularyFiles holds lists of public names, separated by white space.
//
//go:embed vocabulary/*.txt
var vocabularyFiles embed.FS

// wordSet is a set of words that an export may reveal.
type wordSet map[string]bool

func (s wordSet) add(words ...string) {
	for _, word := range words {
		s[word] = true
	}
}

var (
	// tokenPattern matches a run of letters or a run of digits.
	tokenPattern       = regexp.MustCompile(`\pL+|\d+`)
	punctuationPattern = regexp.MustCompile(`^[-_.,:/@'"()<>\[\] ]*$`)
)

// addTokens adds the runs of letters and of digits in text, in lowercase.
func (s wordSet) addTokens(text string) {
	s.add(tokenPattern.FindAllString(strings.ToLower(text), -1)...)
}

// coversText reports whether text consists of at least one word of s, punctuation,
// and numbers that match numberPattern. It ignores case.
func (s wordSet) coversText(text string, numberPattern *regexp.Regexp) bool {
	hasWord := false
	remainder := tokenPattern.ReplaceAllStringFunc(strings.ToLower(text), func(token string) string {
		if numberPattern.MatchString(token) {
			return ""
		}
		if !s[token] {
			return token
		}
		hasWord = true
		return ""
	})
	return hasWord && punctuationPattern.MatchString(remainder)
}

// vocabulary holds all the words that an export may reveal.
type vocabulary struct {
	programs, tools, servers, skills, agents, context, modes wordSet
	modelWords, messageWords                                 wordSet
	pricedNames                                              wordSet // complete names, in lowercase
}

// loadVocabulary returns the built-in vocabulary, extended by the models and providers in pricedNames.
func loadVocabulary(pricedNames []string) (*vocabulary, error) {
	var readErr error
	readWords := func(name string) wordSet {
		data, err := vocabularyFiles.ReadFile("vocabulary/" + name + ".txt")
		readErr = errors.Join(readErr, err)
		words := wordSet{}
		words.add(strings.Fields(string(data))...)
		return words
	}
	v := &vocabulary{
		programs: readWords("programs"), tools: readWords("tools"), servers: readWords("servers"), skills: readWords("skills"),
		agents: readWords("agents"), context: readWords("context"), modes: readWords("modes"),
		modelWords: readWords("model_words"), messageWords: readWords("message_words"), pricedNames: wordSet{},
	}
	for _, name := range pricedNames {
		if !isFilePath(name) {
			v.pricedNames.add(strings.ToLower(name))
			v.modelWords.addTokens(name)
		}
	}
	for _, table := range schema.Tables {
		v.messageWords.addTokens(table.Name)
		for _, column := range table.Columns {
			v.messageWords.addTokens(column.Name)
		}
	}
	ruleWords, err := readRTKRuleWords()
	v.programs.add(slices.Concat(ruleWords, shell.ListKnownWords())...)
	return v, errors.Join(readErr, err)
}

// readRTKRuleWords returns the words that rtk's rules match in a command outline.
func readRTKRuleWords() ([]string, error) {
	const path = "data/rtk_commands.csv"
	data, err := sqlv1.Files.ReadFile(path)
	if err != nil {
		return nil, err
	}
	records, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("parse %s: %w", path, err)
	}
	var words []string
	for _, record := range records[1:] {
		for i, cell := range record {
			if slices.Contains([]string{"command", "subcommands", "launchers"}, records[0][i]) {
				words = append(words, strings.Fields(strings.ReplaceAll(cell, "|", " "))...)
			}
		}
	}
	return words, nil
}
