package pack

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// ErrForeignDirectory reports an output path that holds something other than a pack.
var ErrForeignDirectory = errors.New("is neither an empty directory nor a pack")

// TrialFiles is the redacted content of one trial's directory.
type TrialFiles struct {
	Harness  string
	Number   int64
	Output   string
	Captures map[string][]Capture // by subdirectory
}

// Claim creates directory if necessary and marks it as a pack. It leaves an existing pack unchanged.
func Claim(directory string) error {
	if info, err := os.Stat(directory); err == nil && !info.IsDir() {
		return fmt.Errorf("%s %w", directory, ErrForeignDirectory)
	}
	if err := os.MkdirAll(directory, 0o700); err != nil {
		return err
	}
	marker := filepath.Join(directory, MarkerName)
	if info, err := os.Lstat(marker); err == nil && info.Mode().IsRegular() {
		return nil
	}
	entries, err := os.ReadDir(directory)
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		return fmt.Errorf("%s %w: it has no file %s", directory, ErrForeignDirectory, MarkerName)
	}
	return os.WriteFile(marker, []byte("This directory holds prefix measurements. The next measurement replaces them.\n"), 0o600)
}

// Write replaces the measurements in a directory that Claim accepted. It deletes the
// subdirectories named in staleHarnesses and no others. The manifest is written last.
func Write(directory string, report *Report, trials []TrialFiles, staleHarnesses []string) error {
	root, err := os.OpenRoot(directory)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range append([]string{ManifestName, ReportName}, staleHarnesses...) {
		if err := root.RemoveAll(name); err != nil {
			return err
		}
	}
	for _, trial := range trials {
		if err := trial.write(root); err != nil {
			return err
		}
	}
	if err := writeJSON(root, ReportName, report); err != nil {
		return err
	}
	return writeManifest(root)
}

func (t TrialFiles) write(root *os.Root) error {
	directory := t.Harness
	if t.Number > 1 {
		directory += fmt.Sprintf("/trial-%d", t.Number)
	}
	for subdirectory, captures := range t.Captures {
		for _, capture := range captures {
			name := fmt.Sprintf("%03d-%s.json", capture.Sequence, capture.Kind)
			if err := writeJSON(root, path.Join(directory, subdirectory, name), capture); err != nil {
				return err
			}
		}
	}
	return writeFile(root, path.Join(directory, "harness-output.log"), []byte(t.Output))
}

func writeJSON(root *os.Root, name string, value any) error {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return fmt.Errorf("encode %s: %w", name, err)
	}
	return writeFile(root, name, buffer.Bytes())
}

func writeFile(root *os.Root, name string, data []byte) error {
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	return root.WriteFile(name, data, 0o600)
}

func writeManifest(root *os.Root) error {
	var names []string
	err := fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		return err
	}
	slices.Sort(names)
	var manifest strings.Builder
	for _, name := range names {
		checksum, err := ComputeChecksum(root, name)
		if err != nil {
			return err
		}
		fmt.Fprintf(&manifest, "%s  %s\n", checksum, name)
	}
	return writeFile(root, ManifestName, []byte(manifest.String()))
}

// ComputeChecksum returns the manifest checksum of the file name, or "" if it is not a regular file.
func ComputeChecksum(root *os.Root, name string) (string, error) {
	info, err := root.Lstat(name)
	if err != nil || !info.Mode().IsRegular() { // opening a named pipe would block
		return "", err
	}
	file, err := root.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
