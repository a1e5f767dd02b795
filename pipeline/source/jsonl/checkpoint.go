package jsonl

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/zeebo/xxh3"
)

// position is the end of the last complete line.
type position struct {
	offset    int64
	lineCount int64
	hash      *xxh3.Hasher // of all bytes before offset
}

func newPosition() position { return position{hash: xxh3.New()} }

// checkpointHeader is a position as stored. The parser's state follows it, as JSON.
type checkpointHeader struct {
	Offset    int64
	LineCount int64
	Hash      xxh3.Uint128
}

func encodeCheckpoint(end position, parser Parser) ([]byte, error) {
	state, err := json.Marshal(parser)
	if err != nil {
		return nil, err
	}
	header, err := binary.Append(nil, binary.LittleEndian, checkpointHeader{end.offset, end.lineCount, end.hash.Sum128()})
	return append(header, state...), err
}

// restoreCheckpoint loads checkpoint into start and parser. It fails if any byte
// of f before the saved offset has changed.
func restoreCheckpoint(checkpoint []byte, f *os.File, buffer []byte, start *position, parser Parser) error {
	var header checkpointHeader
	headerSize, err := binary.Decode(checkpoint, binary.LittleEndian, &header)
	if err != nil {
		return fmt.Errorf("decode checkpoint: %w", err)
	}
	size, err := io.CopyBuffer(start.hash, io.LimitReader(f, header.Offset), buffer[:min(len(buffer), readChunkBytes)])
	switch {
	case err != nil:
		return err
	case size < header.Offset:
		return fmt.Errorf("file size %d is less than checkpoint offset %d", size, header.Offset)
	case start.hash.Sum128() != header.Hash:
		return fmt.Errorf("content before checkpoint offset %d has changed", header.Offset)
	}
	if err := json.Unmarshal(checkpoint[headerSize:], parser); err != nil {
		return fmt.Errorf("decode parser state: %w", err)
	}
	start.offset, start.lineCount = header.Offset, header.LineCount
	return nil
}
