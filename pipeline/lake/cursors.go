package lake

import "encoding/binary"

const (
	cursorsFile = "cursors"
	// cursorsLayout is the version of the encoding. It seeds the checksum, so cursors of another layout are discarded.
	cursorsLayout = 3
)

// InputKey identifies an input.
type InputKey struct{ Source, Path string }

// Cursor records how far an input has been read. Cursors are a cache: losing them
// causes a re-read and changes no row.
type Cursor struct {
	StatHash   uint64 // of the sizes and modification times of the input's files
	ParserHash uint64 // of the parser's version and the input's dependency key
	Checkpoint []byte // opaque state of the reader
}

// Cursors holds the cursor of every input.
type Cursors map[InputKey]Cursor

// getCursorsSeed ties the cursors to the files that hold the rows read so far. If a file
// is lost or replaced, or a run dies before SaveCursors, the cursors fail their checksum.
func (w *Writer) getCursorsSeed() uint64 { return cursorsLayout + w.manifest.computeDigest() }

// LoadCursors returns the saved cursors, or none if the lake's files have changed since SaveCursors.
func (w *Writer) LoadCursors() Cursors {
	data, isValid := new(cacheReader).read(w.statePath(cursorsFile), w.getCursorsSeed())
	if !isValid {
		return Cursors{}
	}
	decoder := fieldDecoder(data)
	count := decoder.readNumber()
	cursors := make(Cursors, count)
	for range count {
		key := InputKey{decoder.readText(), decoder.readText()}
		cursors[key] = Cursor{decoder.readNumber(), decoder.readNumber(), decoder.readBytes()}
	}
	return cursors
}

// SaveCursors must be called after the last Merge of a run.
func (w *Writer) SaveCursors(cursors Cursors) error {
	data := binary.AppendUvarint(nil, uint64(len(cursors)))
	for key, cursor := range cursors {
		data = appendField(appendField(data, key.Source), key.Path)
		data = binary.AppendUvarint(binary.AppendUvarint(data, cursor.StatHash), cursor.ParserHash)
		data = appendField(data, cursor.Checkpoint)
	}
	return w.writeCache(w.statePath(cursorsFile), data, w.getCursorsSeed())
}

func appendField[T string | []byte](data []byte, field T) []byte {
	return append(binary.AppendUvarint(data, uint64(len(field))), field...)
}

// fieldDecoder reads numbers and length-prefixed fields from data whose checksum has been verified.
type fieldDecoder []byte

func (d *fieldDecoder) readNumber() uint64 {
	number, size := binary.Uvarint(*d)
	*d = (*d)[size:]
	return number
}

func (d *fieldDecoder) readBytes() []byte {
	size := d.readNumber()
	field := (*d)[:size:size]
	*d = (*d)[size:]
	return field
}

func (d *fieldDecoder) readText() string { return string(d.readBytes()) }
