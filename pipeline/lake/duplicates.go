package lake

import (
	"bufio"
	"cmp"
	"errors"
	"os"
	"slices"

	"github.com/tokenlake/tokenlake/schema"
)

const keyBytes = len(schema.ID{})

// duplicateFinder finds the keys that files share. It writes each file's keys to a temporary
// file, sorted by their first byte, and compares them one first byte at a time, so that only
// 1/256 of a table's keys are in memory.
type duplicateFinder struct {
	tempFile *os.File
	segments []keySegment
	size     int64
}

// keySegment locates one file's keys: those whose first byte is b are between offsets[b] and offsets[b+1].
type keySegment struct {
	file    File
	offsets [257]int64
}

// filePair is two files in the order of addKeys, or one file twice.
type filePair struct{ first, second File }

func newDuplicateFinder() (*duplicateFinder, error) {
	tempFile, err := os.CreateTemp("", "tokenlake-keys")
	return &duplicateFinder{tempFile: tempFile}, err
}

func (d *duplicateFinder) close() error {
	return errors.Join(d.tempFile.Close(), os.Remove(d.tempFile.Name()))
}

// addKeys reorders rows.
func (d *duplicateFinder) addKeys(file File, rows []schema.Row) error {
	slices.SortFunc(rows, func(a, b schema.Row) int { return cmp.Compare(a.ID()[0], b.ID()[0]) })
	segment, output := keySegment{file: file, offsets: [257]int64{d.size}}, bufio.NewWriter(d.tempFile)
	for _, row := range rows {
		key := row.ID()
		segment.offsets[int(key[0])+1] += int64(keyBytes)
		_, _ = output.Write(key[:]) // Flush returns the error
	}
	for b := range 256 {
		segment.offsets[b+1] += segment.offsets[b]
	}
	d.segments, d.size = append(d.segments, segment), segment.offsets[256]
	return output.Flush()
}

// countDuplicates returns, for each pair of files, how many keys of the second are also in the first.
func (d *duplicateFinder) countDuplicates() (map[filePair]int, error) {
	counts := map[filePair]int{}
	firstSegments := map[schema.ID]int{}
	var keys []byte
	for b := range 256 {
		clear(firstSegments)
		for i, segment := range d.segments {
			size := int(segment.offsets[b+1] - segment.offsets[b])
			keys = slices.Grow(keys[:0], size)[:size]
			if _, err := d.tempFile.ReadAt(keys, segment.offsets[b]); err != nil {
				return nil, err
			}
			for key := range slices.Chunk(keys, keyBytes) {
				if first, found := firstSegments[schema.ID(key)]; found {
					counts[filePair{d.segments[first].file, segment.file}]++
				} else {
					firstSegments[schema.ID(key)] = i
				}
			}
		}
	}
	return counts, nil
}
