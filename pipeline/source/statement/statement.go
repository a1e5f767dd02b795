// Package statement reads the usage and cost reports that Anthropic and OpenAI let their customers save, as CSV or JSON.
//
// A line has no id, and two lines can be equal. Its key is therefore derived from the file's content and its position.
// Lines of older files are kept; SQL selects the newest file for each day.
package statement

import (
	"bytes"
	"errors"
	"path/filepath"
	"strings"

	"github.com/tokenlake/tokenlake/pipeline/source"
	"github.com/tokenlake/tokenlake/pipeline/spreadsheet"
	"github.com/tokenlake/tokenlake/schema"
)

// Name is the source's name.
const Name = "statement"

var errUnknownFormat = errors.New("the file is not a usage or cost report of Anthropic or OpenAI")

// Adapter implements source.Adapter.
type Adapter struct{}

func (Adapter) Describe() source.Descriptor {
	return source.Descriptor{Name: Name, Version: 1, Limitations: "A statement has only sums, which are compared with spend and never added to it."}
}

// ListRoots returns nothing, because statements are read only from paths that the user names.
func (Adapter) ListRoots(source.Env) []source.Root { return nil }

func (Adapter) MatchesFileName(name string) bool {
	extension := strings.ToLower(filepath.Ext(source.TrimCompressionSuffix(name)))
	return extension == ".csv" || extension == ".json"
}

func (Adapter) ListInputs(trees []source.Tree) []source.Input {
	var inputs []source.Input
	for _, file := range source.ListFiles(trees) {
		inputs = append(inputs, source.Input{File: file, Read: source.NewDocumentReader(parseFile)})
	}
	return inputs
}

// parsedLine is a row before the columns that describe its whole file are known.
type parsedLine struct {
	schema.StatementLine
	endedAt    schema.Time
	lineNumber int64
}

func parseFile(file source.File, data []byte, out *source.Sink) error {
	text, err := spreadsheet.DecodeText(data)
	if err != nil {
		return err
	}
	var lines []parsedLine
	if bytes.HasPrefix(text, []byte("{")) {
		lines, err = parseJSON(text)
	} else {
		lines, err = parseCSV(text, out)
	}
	if err != nil || len(lines) == 0 {
		return err
	}
	// The intervals without usage are lines too, so that they replace an older file's. Only the others show the kind.
	kind, coversFrom, coversUntil := "", lines[0].OccurredAt, lines[0].endedAt
	for _, line := range lines {
		kind, coversFrom, coversUntil = max(kind, line.Kind), min(coversFrom, line.OccurredAt), max(coversUntil, line.endedAt)
	}
	if kind == "" {
		return nil
	}
	statementID := schema.NewID(Name, string(text)).String()
	for i, line := range lines {
		line.ID, line.StatementID, line.SavedAt = schema.NewID(Name, statementID, schema.FormatInt(int64(i))), statementID, schema.NewTime(file.ModTime)
		line.Kind, line.CoversFrom, line.CoversUntil = kind, coversFrom, coversUntil
		out.Line = line.lineNumber
		out.Add(&line.StatementLine)
	}
	return nil
}

// classifyCost returns the bucket for a token type of Anthropic's or the end of a line item of OpenAI's.
func classifyCost(description string) string {
	switch description = strings.ToLower(description); {
	case strings.Contains(description, "write"), strings.Contains(description, "creation"):
		return "cache_write"
	case strings.Contains(description, "cache_read"), strings.Contains(description, "cached input"):
		return "cache_read"
	case strings.Contains(description, "input"):
		return "input"
	case strings.Contains(description, "output"):
		return "output"
	default:
		return "other"
	}
}

// setLineItem sets the model and the bucket from a line item such as "batch api | gpt-5, cached input".
func (l *parsedLine) setLineItem(item string) {
	name, description, hasModel := strings.Cut(item, ",")
	if l.Bucket = classifyCost(description); hasModel {
		l.Model = strings.TrimSpace(name[strings.LastIndex(name, "|")+1:])
	}
}

// setOpenAITokens separates the cached tokens, which OpenAI's input includes.
func (l *parsedLine) setOpenAITokens(input, cacheRead, cacheWrite, output int64) {
	l.InputTokens, l.CacheReadTokens, l.CacheWriteUnknownTokens, l.OutputTokens = max(0, input-cacheRead-cacheWrite), cacheRead, cacheWrite, output
}
