package ingestcmd

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// progressBar implements ingest.Progress. It ignores write errors, which must not stop a run.
type progressBar struct {
	out io.Writer
	bar *progressbar.ProgressBar
}

func (p *progressBar) Start(totalBytes int64) {
	p.bar = progressbar.NewOptions64(max(totalBytes, 1),
		progressbar.OptionSetWriter(p.out), progressbar.OptionSetDescription("reading"), progressbar.OptionShowBytes(true),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
}

func (p *progressBar) Advance(bytes int64) { _ = p.bar.Add64(bytes) }

func (p *progressBar) clearLine() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
