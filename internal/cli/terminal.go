package cli

import (
	"cmp"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/tokenlake/tokenlake/pipeline/render"
)

// WriteDocument writes document to stream: fitted to the width if stream is a terminal, and as Markdown otherwise.
func WriteDocument(stream io.Writer, document *render.Document) error {
	if terminal, ok := getTerminal(stream); ok {
		return document.WriteTerminal(stream, terminal)
	}
	return document.WriteMarkdown(stream)
}

func getTerminal(stream io.Writer) (render.Terminal, bool) {
	if !IsTerminal(stream) {
		return render.Terminal{}, false
	}
	width, _, _ := term.GetSize(int(stream.(*os.File).Fd())) // a serial line has no size
	terminalType := os.Getenv("TERM")
	return render.Terminal{Width: cmp.Or(width, 80), Styled: os.Getenv("NO_COLOR") == "" && terminalType != "" && terminalType != "dumb"}, true
}

// IsTerminal reports whether a stream is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
