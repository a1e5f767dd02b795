package source

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// The decompressor is replaced by a reader that does not touch the buffer, so 64 GiB are read quickly.
func TestDecompressionStopsAtLimit(t *testing.T) {
	for name, newCompressor := range map[string]func(io.Writer) (io.Closer, error){
		"log.jsonl.gz":  func(w io.Writer) (io.Closer, error) { return gzip.NewWriterLevel(w, gzip.BestSpeed) },
		"log.jsonl.zst": func(w io.Writer) (io.Closer, error) { return zstd.NewWriter(w) },
	} {
		for size, expected := range map[int64]error{64 << 30: io.EOF, 64<<30 + 1: errDecompressionLimit} {
			f := panicOnError(os.Create(filepath.Join(t.TempDir(), name)))
			if err := panicOnError(newCompressor(f)).Close(); err != nil {
				t.Fatal(err)
			}
			panicOnError(f.Seek(0, io.SeekStart))
			contents := panicOnError(OpenDecompressor(t.Context(), f, NewDiscardSink(0))).(*limitedReader)
			err := errors.Join(contents.Close(), f.Close())
			contents.ReadCloser = io.NopCloser(io.LimitReader(infiniteReader{}, size))
			for buffer := make([]byte, 1<<20); err == nil; {
				_, err = contents.Read(buffer)
			}
			if !errors.Is(err, expected) {
				t.Errorf("%d bytes in %s returned %v, expected %v", size, name, err, expected)
			}
		}
	}
}

type infiniteReader struct{}

func (infiniteReader) Read(p []byte) (int, error) { return len(p), nil }

func panicOnError[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
