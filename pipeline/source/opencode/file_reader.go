package opencode

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/tokenlake/tokenlake/pipeline/source"
)

// fileReader reads the files of one session, and collects errors so that one unreadable file does not affect the others.
type fileReader struct {
	ctx  context.Context
	out  *source.Sink
	errs []error
}

func (r *fileReader) recordError(path string, err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // an undo can delete files at any time
		r.errs = append(r.errs, source.NewPathError(path, err))
	}
}

func (r *fileReader) listRecordFiles(directory string) (paths []string) {
	entries, err := os.ReadDir(directory)
	r.recordError(directory, err)
	for _, entry := range entries {
		if entry.Type().IsRegular() && isRecordFile(entry.Name()) {
			paths = append(paths, filepath.Join(directory, entry.Name()))
		}
	}
	return paths
}

// readFile returns the record at path, which is valid until the next call, and attributes the next rows to that file.
func (r *fileReader) readFile(path string) []byte {
	r.out.File = path
	if data, ok := readSmallFile(path, r.out.Buffer); ok {
		return source.TrimRecord(data)
	}
	data, err := source.ReadFile(r.ctx, source.File{Path: path}, r.out)
	r.recordError(path, err)
	return data
}

// readSmallFile reads path into buffer with three system calls, and returns false if that fails or the
// file does not fit. Compared with source.ReadFile, it saves about 15% of the CPU time for this format.
func readSmallFile(path string, buffer []byte) (data []byte, ok bool) {
	descriptor, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, false
	}
	byteCount, err := syscall.Read(descriptor, buffer)
	if errors.Join(err, syscall.Close(descriptor)) != nil || byteCount == len(buffer) {
		return nil, false
	}
	return buffer[:byteCount], true
}
