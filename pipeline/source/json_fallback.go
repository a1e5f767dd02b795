//go:build !(amd64 || arm64) || go1.28

package source

import (
	"encoding/json"
	"errors"
)

// DecodeStrict is Decode, except that a numeric string is a type mismatch for a Count.
func DecodeStrict(data []byte, target any) error {
	err := json.Unmarshal(data, target)
	if err == nil {
		return nil
	}
	if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return ErrMismatch
	}
	return ErrMalformed
}

// NewDecoderPrecompiler returns a no-op, because encoding/json does not compile decoders.
func NewDecoderPrecompiler(...any) func() { return func() {} }
