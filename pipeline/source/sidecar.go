package source

import (
	"io"
	"os"
)

const maxSidecarBytes = 1 << 20

// ReadSidecarFile returns the contents of a small metadata file, trimmed by TrimRecord.
// It returns nil if the file cannot be read, because rows are valid without the metadata.
func ReadSidecarFile(path string) []byte {
	f, err := OpenFile(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxSidecarBytes))
	if err != nil {
		return nil
	}
	return TrimRecord(data)
}

// StatFile returns the metadata of the file at path, for Input.RelatedFiles.
func StatFile(path string) File {
	info, err := os.Stat(path)
	if err != nil {
		return File{Path: path}
	}
	return File{Path: path, Size: info.Size(), ModTime: info.ModTime()}
}
