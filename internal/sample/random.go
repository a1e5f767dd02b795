package sample

import (
	"math"
	"math/rand/v2"
	"time"
)

// randomSource is a seeded pseudorandom generator.
type randomSource struct{ *rand.Rand }

func newRandomSource(seed, stream uint64) randomSource {
	return randomSource{rand.New(rand.NewPCG(seed, stream))}
}

func (r randomSource) drawBool(p float64) bool { return r.Float64() < p }

// drawInt returns a number from low to high, inclusive.
func (r randomSource) drawInt(low, high int) int { return low + r.IntN(high-low+1) }

// logNormal is a log-normal distribution that is clamped to maximum. It models the
// long tails of the sizes and delays in real logs.
type logNormal struct{ median, sigma, maximum float64 }

func (r randomSource) drawLogNormal(s logNormal) int {
	return int(math.Ceil(min(s.median*math.Exp(s.sigma*r.NormFloat64()), s.maximum)))
}

func pickUniform[T any](r randomSource, candidates []T) T { return candidates[r.IntN(len(candidates))] }

// pickSkewed returns an element with a probability that decreases with its index.
func pickSkewed[T any](r randomSource, candidates []T) T {
	u := r.Float64()
	return candidates[int(u*u*float64(len(candidates)))]
}

type weighted[T any] struct {
	weight float64
	value  T
}

func pickWeighted[T any](r randomSource, candidates []weighted[T]) T {
	var sum float64
	for _, w := range candidates {
		sum += w.weight
	}
	remainder := r.Float64() * sum
	for _, w := range candidates {
		if remainder -= w.weight; remainder < 0 {
			return w.value
		}
	}
	return candidates[0].value
}

func (r randomSource) drawCharacters(alphabet string, n int) []byte {
	out := make([]byte, n)
	var bits uint64
	for i := range out {
		if i%8 == 0 {
			bits = r.Uint64()
		}
		out[i] = alphabet[int(bits&0xff)*len(alphabet)>>8]
		bits >>= 8
	}
	return out
}

const (
	hexDigits    = "0123456789abcdef"
	base62       = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	base64Digits = base62 + "+/"
)

func (r randomSource) drawHex(n int) string { return string(r.drawCharacters(hexDigits, n)) }

// drawID returns the 22 letters and digits that follow a prefix such as "msg_01".
func (r randomSource) drawID() string { return string(r.drawCharacters(base62, 22)) }

func (r randomSource) drawUUID() string {
	u := r.drawCharacters(hexDigits, 36)
	u[8], u[13], u[14], u[18], u[19], u[23] = '-', '-', '4', '-', '9', '-'
	return string(u)
}

func formatTimestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }
