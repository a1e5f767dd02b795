package lake

import (
	"encoding/binary"
	"errors"
	"iter"
	"math/bits"
	"slices"

	"github.com/tokenlake/tokenlake/schema"
)

const (
	indexDir    = "index"
	prefixBytes = 8
)

// keyIndex holds the 64-bit prefixes of a file's keys. A copy of a call can belong
// to any month, and the indexes identify its file without decoding the others.
// An index is a cache, stored under the checksum of its file.
type keyIndex []byte

func newKeyIndex(rows []schema.Row) keyIndex {
	index := make(keyIndex, 0, prefixBytes*len(rows)+cacheChecksumBytes)
	for _, row := range rows {
		index = binary.LittleEndian.AppendUint64(index, row.ID().Prefix())
	}
	return index
}

func (x keyIndex) allPrefixes() iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for rest := x; len(rest) >= prefixBytes && yield(binary.LittleEndian.Uint64(rest)); {
			rest = rest[prefixBytes:]
		}
	}
}

// intersects reports whether the index and keys share a prefix.
func (x keyIndex) intersects(keys *keySet) bool {
	for prefix := range x.allPrefixes() {
		if keys.hasPrefix(prefix) {
			return true
		}
	}
	return false
}

// keySet is a set of key prefixes. Every key of a table is looked up in it, so it
// has a bitmap indexed by a prefix's high-order bits: an unset bit avoids the map lookup.
type keySet struct {
	prefixes map[uint64]struct{}
	bitmap   []uint64
	shift    uint
}

func newKeySet(index keyIndex) *keySet {
	count := len(index) / prefixBytes
	width := uint(bits.Len(uint(count))) + 8 // fewer than one bit in 256 is set
	s := &keySet{make(map[uint64]struct{}, count), make([]uint64, 1<<width/64), 64 - width}
	for prefix := range index.allPrefixes() {
		position := prefix >> s.shift
		s.bitmap[position/64] |= 1 << (position % 64)
		s.prefixes[prefix] = struct{}{}
	}
	return s
}

func (s *keySet) hasPrefix(prefix uint64) (found bool) {
	if position := prefix >> (s.shift % 64); s.bitmap[position/64]&(1<<(position%64)) != 0 {
		_, found = s.prefixes[prefix]
	}
	return found
}

// visitFilesWithKeys calls visit with the rows of each listed file of table and source that has a prefix in keys.
func (tx *transaction) visitFilesWithKeys(table *schema.Table, source string, keys *keySet, visit func(File, []schema.Row) error) error {
	var cache cacheReader
	for _, file := range tx.listFiles(table, source) {
		entry, _ := tx.getVersion(file)
		index, isCached := tx.w.readIndex(&cache, entry.Checksum)
		if isCached && !index.intersects(keys) {
			continue
		}
		rows, err := tx.readRows(file)
		if err == nil && !isCached {
			err = tx.w.saveIndex(entry.Checksum, rows)
		}
		if err == nil {
			err = visit(file, rows)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *Lake) readIndex(cache *cacheReader, checksum Checksum) (index keyIndex, isCached bool) {
	return cache.read(l.statePath(indexDir, string(checksum)), 0)
}

func (w *Writer) saveIndex(checksum Checksum, rows []schema.Row) error {
	return w.writeCache(w.statePath(indexDir, string(checksum)), newKeyIndex(rows), 0)
}

// removeUnusedIndexes keeps the indexes of the listed files and of the lost files.
func (w *Writer) removeUnusedIndexes() error {
	isUsed := map[Checksum]bool{}
	for _, entry := range w.manifest.Files {
		isUsed[entry.Checksum] = true
	}
	for _, loss := range w.manifest.Losses {
		isUsed[loss.Checksum] = true
	}
	names, err := listNames(w.statePath(indexDir), "", "")
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return isUsed[Checksum(name)] }) {
		err = errors.Join(err, w.files.FS.Remove(w.statePath(indexDir, name)))
	}
	return err
}
