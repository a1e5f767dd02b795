// Package report holds what all reports share: the output formats, the metadata, and common row types and labels.
// Each subpackage loads one subject's rows from the warehouse and lays them out. None computes a metric.
package report

import (
	"fmt"
	"io"

	"github.com/tokenlake/tokenlake/pipeline/render"
)

// Report is a loaded report. Its JSON form is its own JSON encoding, to which Output adds the key meta.
type Report interface {
	WriteMarkdown(*render.Document)
	ListCSVTables() []render.CSVTable
}

// Warnings is embedded by a report that can have any.
type Warnings struct {
	// Notices are sentences that a reader should see before the figures.
	Notices []string `json:"-"`
	// NeedsAttention makes the command exit with 3.
	NeedsAttention bool `json:"-"`
}

func (w Warnings) getWarnings() Warnings { return w }

// GetWarnings returns the warnings that r embeds, if any.
func GetWarnings(r Report) Warnings {
	if embedder, ok := r.(interface{ getWarnings() Warnings }); ok {
		return embedder.getWarnings()
	}
	return Warnings{}
}

// WithoutMeta is embedded by a report that is written without the key meta, the notices and the closing line.
type WithoutMeta struct{}

func (WithoutMeta) omitMeta() {}

// OptionError is an error that the caller can fix by passing other options.
type OptionError struct{ error }

// NewOptionError formats an OptionError.
func NewOptionError(format string, args ...any) error {
	return OptionError{fmt.Errorf(format, args...)}
}

// Text is a report that is the same text in every format, such as a script.
type Text struct {
	WithoutMeta
	Content string
}

// Write writes the text unchanged.
func (t Text) Write(w io.Writer) error {
	_, err := io.WriteString(w, t.Content)
	return err
}

// WriteMarkdown adds the text to d as a code block.
func (t Text) WriteMarkdown(d *render.Document) { d.Code(t.Content) }

// ListCSVTables returns no table.
func (Text) ListCSVTables() []render.CSVTable { return nil }
