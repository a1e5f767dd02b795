package render

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

//go:embed page.html
var pageTemplate string

// htmlBlock is one block of a page.
type htmlBlock struct {
	Content template.HTML
	IsWide  bool // it scrolls on a narrow screen
}

// WriteHTML writes the document as one page with inline charts, which has no script and loads nothing.
func (d *Document) WriteHTML(w io.Writer) error {
	var page struct {
		Title  string
		Blocks []htmlBlock
	}
	// goldmark omits raw HTML by default, so its output is safe even for unescaped text.
	converter := goldmark.New(goldmark.WithExtensions(extension.Table))
	for i := range d.blocks {
		var content strings.Builder
		markdown, isWide := "", false
		switch b := d.blocks[i].(type) {
		case *chartBlock:
			content.Write(b.renderSVG())
			d.removeBars(i + 1)
		case table:
			markdown, isWide = b.renderMarkdown(), true
		case heading:
			markdown, page.Title = b.renderMarkdown(), cmp.Or(page.Title, b.text)
		default:
			markdown = b.renderMarkdown()
		}
		if err := converter.Convert([]byte(markdown), &content); err != nil {
			return err
		}
		page.Blocks = append(page.Blocks, htmlBlock{template.HTML(content.String()), isWide})
	}
	return template.Must(template.New("page").Parse(pageTemplate)).Execute(w, page)
}
