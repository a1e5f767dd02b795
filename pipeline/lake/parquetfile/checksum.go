package parquetfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tokenlake/tokenlake/schema"
)

// The checksum block is between a file's last column and its footer, where Parquet readers
// do not read: the magic, the format version, and a hash of all other bytes.
// Without it, a flipped bit in a column's name would read as a column of nulls,
// and the next update of the file would make the loss permanent.
const (
	checksumMagic     = "tokenlake"
	hashSize          = 8
	checksumBlockSize = len(checksumMagic) + 1 + hashSize
)

// findFooter returns the offset of the footer, or -1 if data has no valid Parquet trailer.
func findFooter(data []byte) int {
	const trailerSize = 8 // the footer's length, and PAR1
	if len(data) < trailerSize {
		return -1
	}
	return max(-1, len(data)-trailerSize-int(binary.LittleEndian.Uint32(data[len(data)-trailerSize:])))
}

func insertChecksum(data []byte) []byte {
	offset := findFooter(data)
	var block [checksumBlockSize]byte
	block[copy(block[:], checksumMagic)] = schema.FormatVersion
	data = slices.Insert(data, offset, block[:]...)
	binary.LittleEndian.PutUint64(data[offset+checksumBlockSize-hashSize:], computeChecksum(data, offset+checksumBlockSize))
	return data
}

func computeChecksum(data []byte, footer int) uint64 {
	return xxh3.HashSeed(data[footer:], xxh3.Hash(data[:footer-hashSize]))
}

// Validate returns an error if data is not an intact file of table. It decodes only a file without a checksum block.
func Validate(table *schema.Table, data []byte) error {
	if hasChecksum(data) {
		return verifyChecksum(data)
	}
	_, err := Decode(table, data)
	return err
}

func hasChecksum(data []byte) bool {
	footer := findFooter(data)
	return footer >= checksumBlockSize && bytes.HasPrefix(data[footer-checksumBlockSize:], []byte(checksumMagic))
}

// verifyChecksum accepts a file without a checksum block, such as one that another tool wrote.
func verifyChecksum(data []byte) error {
	if !hasChecksum(data) {
		return nil
	}
	footer := findFooter(data)
	if binary.LittleEndian.Uint64(data[footer-hashSize:]) != computeChecksum(data, footer) {
		return errors.New("the checksum does not match the contents")
	}
	if version := data[footer-hashSize-1]; version > schema.FormatVersion {
		return fmt.Errorf("the file has format version %d, and this program supports version %d: %w", version, schema.FormatVersion, ErrNewerFormat)
	}
	return nil
}
