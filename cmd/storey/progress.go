package main

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/storey/storey/internal/transfer"
)

// progress draws a bar on a terminal. Into a log it writes a line every few seconds.
type progress struct{ bar *progressbar.ProgressBar }

func (p *progress) start(stage string, total int64) func(int64) {
	if total > 0 && term.IsTerminal(int(os.Stderr.Fd())) {
		p.bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(stage), progressbar.OptionShowCount(),
			progressbar.OptionShowBytes(stage == transfer.Reading), progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetWidth(30), progressbar.OptionSetRenderBlankState(true))
		return func(n int64) { _ = p.bar.Add64(n) } // a bar that cannot be drawn must not stop an import
	}
	var done int64
	last := time.Now()
	return func(n int64) {
		if done += n; total > 0 && time.Since(last) > 3*time.Second {
			last = time.Now()
			fmt.Fprintf(os.Stderr, "%s: %d%%\n", stage, 100*done/total)
		}
	}
}

func (p *progress) end() {
	if p.bar != nil {
		fmt.Fprintln(os.Stderr)
		p.bar = nil
	}
}
