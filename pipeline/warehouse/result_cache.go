package warehouse

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/tokenlake/tokenlake/pipeline/sqlmodel"
)

const (
	maxCacheEntries    = 512
	maxCacheBytes      = 32 << 20
	maxCacheEntryBytes = 4 << 20
	checksumBytes      = 8
)

func init() {
	for _, value := range []any{time.Time{}, []any{}, new(big.Int)} {
		gob.Register(value)
	}
}

// resultCache stores the results of queries, one file each. A query's text contains the hashes of its relations, which
// cover their SQL, prices, settings and files' checksums, so an entry is never stale. The cache is disposable: an entry
// that cannot be read or written, as in a read-only lake, only costs a query.
type resultCache struct {
	directory string
	// environment identifies what a result depends on besides the query's text.
	environment string
	hasGrown    atomic.Bool
}

// newResultCache returns nil if this program's build cannot be identified.
func newResultCache(directory string, zone *time.Location) *resultCache {
	path, _ := os.Executable() // after an error, Stat fails too
	executable, err := os.Stat(path)
	if err != nil {
		return nil
	}
	return &resultCache{directory: directory, environment: fmt.Sprint(executable.Size(), executable.ModTime().UnixNano(), zone)}
}

func (c *resultCache) getPath(query sqlmodel.SQL) string {
	return filepath.Join(c.directory, fmt.Sprintf("%x", xxh3.HashString128(c.environment+"\x00"+string(query)).Bytes()))
}

// load returns nil if there is no valid entry for query.
func (c *resultCache) load(query sqlmodel.SQL) *resultSet {
	data, err := os.ReadFile(c.getPath(query))
	size := len(data) - checksumBytes
	if err != nil || size < 0 || xxh3.Hash(data[:size]) != binary.BigEndian.Uint64(data[size:]) {
		return nil
	}
	var result resultSet
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&result) != nil {
		return nil
	}
	return &result
}

// store writes an entry in place. Its checksum protects concurrent readers, and a later reader after a crash.
func (c *resultCache) store(query sqlmodel.SQL, result *resultSet) {
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(result)
	if err == nil && encoded.Len() <= maxCacheEntryBytes {
		c.hasGrown.Store(true)
		data := binary.BigEndian.AppendUint64(encoded.Bytes(), xxh3.Hash(encoded.Bytes()))
		err = errors.Join(os.MkdirAll(c.directory, 0o700), os.WriteFile(c.getPath(query), data, 0o600))
	}
	if err != nil {
		slog.Debug("result not cached", "error", err)
	}
}

// evict deletes the oldest entries that exceed the cache's limits.
func (c *resultCache) evict() {
	if !c.hasGrown.Load() {
		return
	}
	entries, _ := os.ReadDir(c.directory)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var totalBytes int64
	for i, file := range files {
		if totalBytes += file.Size(); i >= maxCacheEntries || totalBytes > maxCacheBytes {
			_ = os.Remove(filepath.Join(c.directory, file.Name())) // another report may have removed it
		}
	}
}
