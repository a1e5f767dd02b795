package pack

import (
	"fmt"

	"github.com/tokenlake/tokenlake/pipeline/render"
)

// FormatTokens prints an exact count in full, and an estimate with two significant digits.
func FormatTokens(tokens int64, basis string) string {
	if basis == BasisExact {
		return render.FormatCount(tokens) + " (exact)"
	}
	step := int64(1)
	for tokens >= 100*step {
		step *= 10
	}
	rounded := (tokens + step/2) / step * step
	if rounded < 1000 {
		return fmt.Sprintf("~%d (est)", rounded)
	}
	return fmt.Sprintf("~%gk (est)", float64(rounded)/1000)
}
