// Package progress shows how far long work has come. The context says where.
package progress

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

type writerKey struct{}

// With returns a context whose work reports to w. Work under any other context is silent.
func With(ctx context.Context, w io.Writer) context.Context {
	return context.WithValue(ctx, writerKey{}, w)
}

// Printf writes one line.
func Printf(ctx context.Context, format string, args ...any) {
	if w, ok := ctx.Value(writerKey{}).(io.Writer); ok {
		_, _ = fmt.Fprintf(w, format+"\n", args...)
	}
}

// A Bar counts finished steps. It is safe for concurrent use.
type Bar struct{ bar *progressbar.ProgressBar }

// Start draws a bar on a terminal, and writes the label once anywhere else.
// A total of -1 means that the number of steps is unknown.
func Start(ctx context.Context, label string, total int) Bar {
	file, ok := ctx.Value(writerKey{}).(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || total == 0 {
		Printf(ctx, "%s", label)
		return Bar{}
	}
	return Bar{progressbar.NewOptions(total,
		progressbar.OptionSetWriter(file),
		progressbar.OptionSetDescription(label),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish())}
}

// Add counts n more steps.
func (b Bar) Add(n int) {
	if b.bar != nil {
		_ = b.bar.Add(n)
	}
}

// Write counts bytes as steps.
func (b Bar) Write(p []byte) (int, error) {
	b.Add(len(p))
	return len(p), nil
}

// Done clears the bar.
func (b Bar) Done() {
	if b.bar != nil {
		_ = b.bar.Finish()
	}
}
