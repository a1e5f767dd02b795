//go:build (amd64 || arm64) && !go1.28

// The constraint is that of sonic's native decoder. Elsewhere, importing sonic
// prints a warning at startup. Update json_fallback.go together with it.

package source

import (
	"errors"
	"reflect"
	"sync"
	"unsafe"

	"github.com/bytedance/sonic/decoder"
)

var decoderPool = sync.Pool{New: func() any {
	d := decoder.NewDecoder("")
	// Most bytes of a log are in fields that no struct declares. Without validation
	// they are skipped by matching quotes and brackets, which still detects a truncated line.
	d.SetOptions(decoder.OptionNoValidateJSON | decoder.OptionCaseSensitive)
	return d
}}

// DecodeStrict is Decode, except that a numeric string is a type mismatch for a Count.
func DecodeStrict(data []byte, target any) error {
	d := decoderPool.Get().(*decoder.Decoder)
	defer decoderPool.Put(d)
	d.Reset(unsafe.String(unsafe.SliceData(data), len(data)))
	err := d.Decode(target)
	if err == nil && d.CheckTrailings() == nil {
		return nil
	}
	if _, ok := errors.AsType[*decoder.MismatchTypeError](err); ok {
		return ErrMismatch
	}
	return ErrMalformed
}

// NewDecoderPrecompiler returns a function whose first call compiles the decoders for
// the types of values in the background. Each takes milliseconds, for which every
// worker would otherwise block on first use.
func NewDecoderPrecompiler(values ...any) func() {
	return sync.OnceFunc(func() {
		go func() {
			for _, value := range values {
				_ = decoder.PretouchMany([]reflect.Type{reflect.TypeOf(value)}) // Decode reports the same error
			}
		}()
	})
}
