package lake

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/zeebo/xxh3"
)

const cacheChecksumBytes = 8

// writeCache writes a file that can be rebuilt. It needs no sync and no
// rename, because a partly written file fails its checksum.
func (w *Writer) writeCache(path string, data []byte, seed uint64) error {
	if err := w.files.MkdirAll(filepath.Dir(path)); err != nil {
		return err
	}
	if err := w.files.FS.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	f, err := w.files.FS.Create(path)
	if err == nil {
		_, err = f.Write(binary.LittleEndian.AppendUint64(data, xxh3.HashSeed(data, seed)))
		err = errors.Join(err, f.Close())
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

// cacheReader reads the files that writeCache wrote. Each read overwrites the result of the previous one.
type cacheReader struct{ buf bytes.Buffer }

func (r *cacheReader) read(path string, seed uint64) (data []byte, isValid bool) {
	f, err := os.Open(path)
	if err != nil {
		return nil, false
	}
	defer f.Close()
	r.buf.Reset()
	if info, err := f.Stat(); err == nil {
		r.buf.Grow(int(info.Size()) + bytes.MinRead)
	}
	if _, err := r.buf.ReadFrom(f); err != nil || r.buf.Len() < cacheChecksumBytes {
		return nil, false
	}
	data = r.buf.Next(r.buf.Len() - cacheChecksumBytes)
	return data, binary.LittleEndian.Uint64(r.buf.Bytes()) == xxh3.HashSeed(data, seed)
}
