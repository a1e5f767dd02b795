package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// maxDecompressedBytes limits the decompressed size of one file.
const maxDecompressedBytes = 64 << 30

var errDecompressionLimit = fmt.Errorf("decompressed size exceeds %d GiB", maxDecompressedBytes>>30)

// TrimCompressionSuffix returns name without a .gz or .zst suffix.
func TrimCompressionSuffix(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".zst")
}

// IsJSONL reports whether name is that of a JSON Lines file, which may be compressed.
func IsJSONL(name string) bool { return strings.HasSuffix(TrimCompressionSuffix(name), ".jsonl") }

// OpenFile opens a file for reading. O_NONBLOCK has no effect on a regular file,
// but avoids the four fcntl calls with which os.Open sets and clears it.
func OpenFile(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// OpenDecompressor returns the contents of f, decompressed if its name ends in .gz or .zst.
// Reading reports progress to out, and fails after ctx is canceled.
func OpenDecompressor(ctx context.Context, f *os.File, out *Sink) (io.ReadCloser, error) {
	stored := &progressReader{ctx, f, out}
	switch filepath.Ext(f.Name()) {
	case ".gz":
		r, err := gzip.NewReader(stored)
		if errors.Is(err, io.EOF) { // an empty file
			return io.NopCloser(stored), nil
		}
		return &limitedReader{ReadCloser: r}, err
	case ".zst":
		r, err := zstd.NewReader(stored, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		if err != nil {
			return nil, err
		}
		return &limitedReader{ReadCloser: r.IOReadCloser()}, nil
	default:
		return io.NopCloser(stored), nil
	}
}

// progressReader reports the bytes read, and fails after ctx is canceled.
type progressReader struct {
	ctx context.Context
	r   io.Reader
	out *Sink
}

func (m *progressReader) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.r.Read(p)
	m.out.AddBytesRead(int64(n))
	return n, err
}

type limitedReader struct {
	io.ReadCloser
	byteCount int64
}

func (b *limitedReader) Read(p []byte) (int, error) {
	if b.byteCount > maxDecompressedBytes {
		return 0, errDecompressionLimit
	}
	n, err := b.ReadCloser.Read(p)
	b.byteCount += int64(n)
	return n, err
}
