// Package render turns a report's rows into Markdown, HTML, JSON, CSV, charts and pages
// for a terminal. Every format escapes the text from logs.
package render

import (
	"fmt"
	"io"
	"strings"
)

// Document is a report's page, to be written as Markdown, as HTML or for a terminal.
type Document struct {
	blocks     []block
	chartNames []string
}

type block interface {
	renderMarkdown() string
	renderTerminal(Terminal) []string
}

// Markdown is markup in which all text is already escaped.
type Markdown string

// Textf is fmt.Sprintf for Markdown: the format is markup, and string arguments are text.
func Textf(format string, args ...any) Markdown {
	escaped := make([]any, len(args))
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			arg = Escape(text)
		}
		escaped[i] = arg
	}
	return Markdown(fmt.Sprintf(format, escaped...))
}

// Title adds the document's heading.
func (d *Document) Title(text string) { d.add(heading{"#", Printable(text)}) }

// Section adds a section's heading.
func (d *Document) Section(text string) { d.add(heading{"##", Printable(text)}) }

type heading struct{ prefix, text string }

func (h heading) renderMarkdown() string { return h.prefix + " " + Escape(h.text) }

// Textf adds a paragraph; see the function Textf.
func (d *Document) Textf(format string, args ...any) { d.Paragraph(Textf(format, args...)) }

// Paragraph adds the sentences that are not empty, as one paragraph.
func (d *Document) Paragraph(sentences ...Markdown) { d.Lead("", sentences...) }

// Lead adds a paragraph that begins with text, which is neither escaped nor
// wrapped, so that the user can copy a path from it.
func (d *Document) Lead(text string, sentences ...Markdown) {
	d.add(paragraph{Printable(text), strings.Join(removeEmpty(sentences), " ")})
}

type paragraph struct{ lead, text string }

func (p paragraph) renderMarkdown() string {
	return strings.Join(removeEmpty([]string{p.lead, p.text}), " ")
}

// Bullets adds a list of the items that are not empty.
func (d *Document) Bullets(items ...Markdown) {
	if kept := removeEmpty(items); len(kept) > 0 {
		d.add(bullets(kept))
	}
}

type bullets []string

func (b bullets) renderMarkdown() string { return "- " + strings.Join(b, "\n- ") }

func removeEmpty[T ~string](items []T) []string {
	var kept []string
	for _, item := range items {
		if item != "" {
			kept = append(kept, string(item))
		}
	}
	return kept
}

// Code adds a code block, whose lines are not escaped or wrapped.
func (d *Document) Code(lines ...string) { d.add(code(lines)) }

type code []string

func (c code) renderMarkdown() string {
	var indented []string
	for _, line := range c {
		indented = append(indented, "    "+Printable(line))
	}
	return strings.Join(indented, "\n")
}

func (d *Document) add(b block) { d.blocks = append(d.blocks, b) }

// WriteMarkdown writes the document.
func (d *Document) WriteMarkdown(w io.Writer) error { return d.write(w, block.renderMarkdown) }

func (d *Document) write(w io.Writer, renderBlock func(block) string) error {
	var texts []string
	for _, b := range d.blocks {
		if text := renderBlock(b); text != "" {
			texts = append(texts, text+"\n")
		}
	}
	_, err := io.WriteString(w, strings.Join(texts, "\n"))
	return err
}
